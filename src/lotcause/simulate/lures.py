"""Situations in which the plainest suspect is the wrong one.

Each is a function from a seed to a simulated history.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from lotcause.schema.batches import DEFECT_STATES, BatchTable
from lotcause.simulate.model import Column
from lotcause.simulate.process import Simulation
from lotcause.simulate.situations import nothing_matters, staged
from lotcause.simulate.workshop import Workshop


def controller(shop: Workshop) -> None:
    """A valve makes up for part of a hot feed, in the same step."""
    shop.measured, upset = True, _upsets(shop)
    feed, gain = shop.noise() + upset, shop.rng.uniform(0.6, 1.5)
    valve = gain * feed + shop.rng.uniform(0.3, 0.8) * shop.noise()
    shop.number("feed_heat", "react", "readings", feed)
    shop.number("valve", "react", "settings", valve)
    shop.push(1.4 * feed - 0.6 * valve / gain, upset > 0, "feed_heat")


def operator(shop: Workshop) -> None:
    """Operators add more when they notice a wet feed. It helps, but not enough."""
    shop.measured, upset = True, _upsets(shop)
    damp = shop.noise() + upset
    added = (damp - 2).clip(0) * shop.rarely(shop.rng.uniform(0.8, 1.1))
    shop.number("damp", "react", "readings", damp)
    shop.number("additive", "react", "settings", (2 * added).round() / 2)
    shop.push(damp - 0.35 * added, upset > 0, "damp")


def remedy_in_steps(shop: Workshop) -> None:
    """Operators mostly answer a sour mix with one to three scoops, which spare some batches."""
    sour = shop.noise() + 0.6 * _upsets(shop, 0.06)
    wanted = np.digitize(sour + 0.5 * shop.noise(), [1.2, 2.6, 4.2])
    scoops = wanted * shop.rarely(shop.rng.uniform(0.75, 0.95))
    shop.number("acid", "mix", "readings", sour)
    shop.record("soda", "mix", "settings", 10.0 + 5 * scoops)
    shop.harm(sour - 0.5 * scoops + 0.3 * shop.noise() > 3, "acid")


def alarm_flags(shop: Workshop) -> None:
    """Any trip stops the pump."""
    trips = {f"trip_{n}": shop.rarely(0.012) for n in range(shop.rng.integers(2, 6))}
    for name, tripped in trips.items():
        shop.record(name, "react", "readings", np.where(tripped, "tripped", "ok"))
        shop.harm(tripped, name)
    stopped = np.any([shop.rarely(0.002), *trips.values()], axis=0)
    shop.record("pump", "react", "readings", np.where(stopped, "off", "on"))


def unnamed_product(shop: Workshop) -> None:
    """Set points go by a product that is not recorded, and one product often fails."""
    product = pd.factorize(
        shop.drawn("P", int(shop.rng.integers(4, 9)), run=shop.rng.uniform(1, 12))
    )[0]
    scatter = shop.rng.choice([0, 0.05])
    for place in range(shop.rng.integers(3, 7)):
        aims = shop.rng.permutation(10)[product] * 3.0
        shop.number(f"aim_{place}", "react", "settings", aims + scatter * shop.noise())
    shop.harm((product == 1) & shop.rarely(0.35))


def lab_shift(shop: Workshop) -> None:
    """The lab reads high for a while, and the carton lot changes near its start and its end."""
    rows, length = np.arange(shop.size), shop.size // 15
    misses = shop.rng.choice([-1, 1], 2) * shop.rng.integers(6, 25, 2)
    shop.record("carton_lot", "finish", "settings", np.char.add("K", (rows // length).astype(str)))
    shop.harm((rows >= 9 * length + misses[0]) & (rows < 10 * length + misses[1]))


def consequences(shop: Workshop) -> None:
    """Too little coolant spoils the part, and makes the machine shake far more plainly."""
    coolant = shop.number("coolant", "react", "readings")
    starved = coolant < -shop.rng.uniform(1.5, 2)
    for name in ("shake", "current"):
        shop.number(name, "react", "readings", shop.noise() + shop.rng.uniform(6, 12) * starved)
    shop.harm(starved, "coolant")


def loud_symptoms(shop: Workshop) -> None:
    """A mild imbalance shows a little every day, and past a knee it shows far more plainly."""
    rng, upset = shop.rng, shop.rng.uniform(0.45, 0.65) * _upsets(shop)
    imbalance = shop.number("imbalance", "react", "readings", shop.noise() + upset)
    for place in range(rng.integers(2, 5)):
        past = (imbalance - rng.uniform(1.5, 2.5)).clip(0) ** rng.uniform(1, 2)
        own = rng.uniform(0.5, 1) * imbalance + rng.uniform(3, 6) * past + shop.noise()
        shop.number(f"shake_{place}", "react", "readings", own + _upsets(shop, 0.003))
    shop.harm(imbalance > 3.2, "imbalance")


def pegged_gauges(shop: Workshop) -> None:
    """Two readings in a chain, each with a second gauge that follows it to the end of its scale."""
    shop.measured, value = True, np.zeros(shop.size)
    for name in ("level", "head"):
        upset = _upsets(shop, 0.025)
        value = shop.number(name, "react", "readings", 0.8 * value + 0.7 * shop.noise() + upset)
        pegged = 3 * np.tanh(value / shop.rng.uniform(2, 3.5)) + 0.35 * shop.noise()
        shop.number(f"{name}_dial", "react", "readings", pegged)
        shop.push(value * (name == "head"), upset > 0, name)


def bent_chain(shop: Workshop) -> None:
    """Readings that drive each other, in no listed order, by links that saturate or run away."""
    shop.measured, rng, value, faults = True, shop.rng, np.zeros(shop.size), {}
    for name in np.char.add("link_", rng.permutation(6).astype(str)).tolist():
        bent = (value, 7 * np.tanh(value / 7), value + (value / 5) ** 3)[rng.integers(3)]
        faults[name] = shop.rarely(0.006)
        value = (
            0.8 * bent.clip(-60, 60)
            + 0.6 * shop.noise()
            + rng.uniform(6, 11, shop.size) * faults[name]
        )
        shop.number(name, "react", "readings", value)
    shop.push(1.2 * value, np.zeros(shop.size, bool))
    for name, faulted in faults.items():
        shop.push(0 * value, faulted, name)


def feedback_loop(shop: Workshop) -> None:
    """Pressure and flow each move the other."""
    shop.measured, upsets = True, (_upsets(shop, 0.015), _upsets(shop, 0.015))
    own, gain = [shop.noise() + 1.3 * upset for upset in upsets], shop.rng.uniform(0.3, 0.55)
    for name, one, other, upset in zip(("pressure", "flow"), own, own[::-1], upsets, strict=True):
        value = shop.number(name, "react", "readings", (one + gain * other) / (1 - gain**2))
        shop.push(0.4 * value, upset > 0, name)


def plant_wide_upset(shop: Workshop) -> None:
    """A lasting fault goes round a plant, by links that act only far from normal."""
    shop.measured, rng, count = True, shop.rng, 16
    names = np.char.add("loop_", rng.permutation(count).astype(str)).tolist()
    links = rng.uniform(0.5, 1.1, (count, count)) * (rng.random((count, count)) < 0.35)
    links *= rng.choice([-1, 1], links.shape) * (1 - np.eye(count))
    faults = np.zeros((shop.size, count))
    for start in range(200, shop.size - 100, 450):
        rise = np.arange(1, rng.integers(40, 70)) / rng.choice([1, 1, 12])
        faults[start : start + len(rise), rng.integers(count)] = rng.uniform(9, 22) * rise.clip(
            0, 1
        )
    values, lag = rng.standard_normal(faults.shape) + faults, rng.uniform(0.5, 0.9, count)
    answers = np.zeros(count)
    for before, now, fault in zip(values, values[1:], faults, strict=False):
        excess = 8 * np.tanh((before - before.clip(-4, 4)) / 8)
        answers = lag * answers + (1 - lag) * (links @ excess) * fault.any()
        now += answers
    for name, own, fault in zip(names, values.T, faults.T, strict=True):
        shop.number(name, "react", "readings", own)
        shop.push(0 * own, np.convolve(fault, np.ones(30))[: shop.size] > 0, name)
    shop.push(0.8 * (np.abs(values) - 3).clip(0).mean(axis=1), np.zeros(shop.size, bool))


def _upsets(shop: Workshop, rate: float = 0.04) -> Column:
    return shop.rarely(rate) * shop.rng.uniform(6, 10, shop.size)


def filled_in_afterwards(seed: int) -> Simulation:
    """A real fault, and a column filled in because the batch failed. Its name is no help."""

    def hot(shop: Workshop) -> None:
        heat = shop.number("heat", "react", "readings", shop.noise() + _upsets(shop, 0.025))
        shop.harm(heat > 4, "heat")
        shop.harm(shop.rarely(0.012))
        shop.record("route", "finish", "readings", None)

    simulation = staged(hot, seed)
    table, rng = simulation.table, np.random.default_rng(seed)
    failed = table.results(table.plant.qualities[0])["state"].isin(DEFECT_STATES)
    minutes, word = failed * rng.uniform(10, 90, len(table)).round(), np.where(failed, "R2", "R1")
    if seed % 8 >= 4:  # good batches differ in it too, and it misses a few bad ones
        marked = failed & (rng.random(len(table)) < 0.9)
        minutes = marked * (8 + minutes) + rng.gamma(9, 0.3, len(table)).round(1)
        word = np.where(marked, "R2", rng.choice(["R1", "R3", "R4"], len(table)))
    route = minutes if seed % 4 < 2 else pd.array(word, "str")
    return replace(simulation, table=BatchTable(table.plant, table.values.assign(route=route)))


_STAGES: dict[str, Callable[[Workshop], None]] = {
    "controller": controller,
    "operator": operator,
    "remedy in steps": remedy_in_steps,
    "alarm flags": alarm_flags,
    "unnamed product": unnamed_product,
    "lab shift": lab_shift,
    "consequences": consequences,
    "loud symptoms": loud_symptoms,
    "pegged gauges": pegged_gauges,
    "bent chain": bent_chain,
    "feedback loop": feedback_loop,
    "plant-wide upset": plant_wide_upset,
    "nothing matters": nothing_matters,
}
LURES: dict[str, Callable[[int], Simulation]] = {
    **{name: partial(staged, stage) for name, stage in _STAGES.items()},
    "filled in afterwards": filled_in_afterwards,
}
