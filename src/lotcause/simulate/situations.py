"""Causes that are no excursions: regions, lots and tools, and parameters that no file holds.

Each is a function from a seed to a simulated history.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from lotcause.simulate.model import Column
from lotcause.simulate.process import Simulation
from lotcause.simulate.workshop import STEPS, Workshop


def cliff(shop: Workshop) -> None:
    heat = shop.number("heat", "react", "readings")
    shop.number("exhaust", "finish", "readings", 0.8 * heat + 0.6 * shop.noise())
    shop.harm(heat > shop.rng.uniform(1.1, 1.9), "heat")


def window(shop: Workshop) -> None:
    """Harm outside a range, or inside one."""
    speed, edge = shop.number("speed", "mix", "settings"), shop.rng.uniform(1.6, 2)
    resonance = np.abs(speed - shop.rng.uniform(-1, 1)) < 0.1
    shop.harm(resonance if shop.rng.random() < 0.5 else np.abs(speed) > edge, "speed")


def interaction(shop: Workshop) -> None:
    damp, heat = shop.number("damp", "mix", "readings"), shop.number("heat", "react", "settings")
    edges = shop.rng.uniform(0.5, 1.1, 2)
    shop.harm((damp < -edges[0]) & (heat > edges[1]), "damp", "heat")


def three_together(shop: Workshop) -> None:
    names = ("damp", "heat", "speed")
    scores = [shop.number(name, step, "settings") for name, step in zip(names, STEPS, strict=True)]
    shop.harm(np.all(scores > shop.rng.uniform(0.2, 0.5, (3, 1)), axis=0), *names)


def power(shop: Workshop) -> None:
    """Torque times speed."""
    torque, speed = 40 * np.exp(0.2 * shop.noise()), 1500 * np.exp(0.15 * shop.noise())
    shop.record("speed", "mix", "settings", speed.round())
    shop.record("torque", "mix", "readings", torque.round(1))
    shop.harm(torque * speed > np.quantile(torque * speed, 0.96), "speed", "torque")


def four_thresholds(shop: Workshop) -> None:
    """A third of all batches fail, as on a plate mill with scale."""
    soak = shop.number("soak_heat", "mix", "readings")
    rolling = shop.number("rolling_heat", "react", "readings", 0.5 * soak + 0.85 * shop.noise())
    passes, sprayed = (
        shop.rng.choice([5.0, 6, 7, 8, 9, 10], shop.size, p=_PASSES),
        shop.rarely(0.95),
    )
    shop.record("passes", "react", "settings", passes)
    shop.record("spray", "react", "settings", np.where(sprayed, "on", "off"))
    shop.harm(soak > 1.3, "soak_heat")
    shop.harm(rolling > 1, "rolling_heat")
    shop.harm(passes % 2 == 1, "passes")
    shop.harm(~sprayed, "spray")


_PASSES = (0.02, 0.25, 0.02, 0.35, 0.04, 0.32)


def machine_and_product(shop: Workshop) -> None:
    product = shop.condition("product", shop.drawn("P", int(shop.rng.integers(3, 7)), run=3))
    machine = shop.drawn("M", int(shop.rng.integers(3, 6)))
    shop.record("machine", "react", "settings", machine)
    shop.harm((machine == "M2") & (product == "P3"), "machine")


def cliff_by_product(shop: Workshop) -> None:
    """Each product has its own set point, and fails when it runs too far above that."""
    product, own = shop.condition("product", shop.drawn("P", 5, run=8)), shop.noise()
    shop.number("heat", "react", "readings", own + 9 * pd.factorize(product)[0])
    shop.harm(own > shop.rng.uniform(1.4, 1.9), "heat")


def tool_for_a_while(shop: Workshop) -> None:
    chamber = shop.drawn("C", int(shop.rng.integers(4, 13)))
    shop.record("chamber", "react", "settings", chamber)
    shop.harm((chamber == "C3") & _stretch(shop, 0.2), "chamber")


def worn_tool(shop: Workshop) -> None:
    wear = np.arange(shop.size) % int(shop.rng.integers(90, 200)) * 1.0
    shop.record("wear", "react", "readings", wear)
    shop.harm(wear > 0.93 * wear.max(), "wear")


def cavities(shop: Workshop) -> None:
    count = min(shop.size // 10, 300)
    cavity = shop.rng.integers(1, count + 1, shop.size) * 1.0
    shop.record("cavity", "react", "settings", cavity)
    shop.harm(np.isin(cavity, shop.rng.choice(count, count // 30, replace=False) + 1), "cavity")


def lots(shop: Workshop, size: int) -> None:
    """Used one after the other. Each has a harmless property, the same for all its batches."""
    lot = np.arange(shop.size) // size
    shop.record("resin_lot", "mix", "settings", np.char.add("R", lot.astype(str)))
    shop.number("resin_colour", "mix", "readings", shop.noise()[lot])
    bad = shop.rng.choice(lot.max(), max(lot.max() // 30, 2), replace=False)
    shop.harm(np.isin(lot, bad), "resin_lot")


def lot_through_a_reading(shop: Workshop) -> None:
    """A bad lot thickens the mix, and that spoils the batch."""
    lot = np.arange(shop.size) // 4
    bad = np.isin(lot, shop.rng.choice(lot.max(), lot.max() // 25, replace=False))
    shop.record("resin_lot", "mix", "settings", np.char.add("R", lot.astype(str)))
    shop.number("viscosity", "react", "readings", shop.noise() + 8 * bad)
    shop.harm(bad, "resin_lot")


def material_of_products(shop: Workshop) -> None:
    """Each of thirty products is always made from the same one of five materials."""
    product = shop.condition("product", shop.drawn("P", 30, run=2))
    material = np.char.add("A", (pd.factorize(product)[0] % 5).astype(str))
    shop.record("material", "mix", "settings", material)
    shop.harm((material == "A2") & shop.rarely(0.3), "material")


def waiting(shop: Workshop) -> None:
    """The wait also cools the batch, harmlessly."""
    minutes = np.exp(3 + shop.rng.uniform(0.3, 0.7) * shop.noise())
    shop.columns["mix_end"] = shop.times
    shop.columns["react_start"] = (shop.times + pd.to_timedelta(minutes, "min")).round("s")
    shop.number("inlet_heat", "react", "readings", shop.noise() - 2 * minutes / minutes.std())
    shop.harm(minutes > np.quantile(minutes, 0.95), "react_wait")


def changeover(shop: Workshop) -> None:
    """What follows one product is contaminated. The longer flush is harmless."""
    product = shop.condition("product", shop.drawn("P", 4, run=shop.rng.uniform(2, 6)))
    after = np.append(False, (product[:-1] == "P2") & (product[1:] != "P2"))
    shop.number("flush", "mix", "settings", shop.noise() + shop.rng.uniform(3, 15) * after)
    shop.harm(after, "previous_product")


def carry_over(shop: Workshop) -> None:
    heat = shop.number("heat", "react", "readings", shop.noise() + 7 * shop.rarely(0.025))
    delay = int(shop.rng.integers(1, 6))
    shop.harm(np.pad(heat > 4, (delay, 0))[: shop.size], "heat")


def skipped_check(shop: Workshop) -> None:
    skipped = shop.rarely(0.04)
    shop.number("vacuum", "mix", "readings", np.where(skipped, np.nan, shop.noise()))
    shop.harm(skipped, "vacuum")


def defect_codes(shop: Workshop) -> None:
    shop.measured = False
    heat, clamp = shop.number("heat", "mix", "settings"), shop.number("clamp", "react", "settings")
    shop.record("gripper", "finish", "settings", gripper := shop.drawn("G", 20))
    shop.harm(heat > 1.6, "heat", code="burn")
    shop.harm(clamp < -1.6, "clamp", code="flash")
    shop.harm(gripper == "G7", "gripper", code="scratch")


def nothing_matters(shop: Workshop) -> None:
    """Defects come and go with time and the product, while lots and set points change too."""
    rng, product = shop.rng, shop.condition("product", shop.drawn("P", 5, run=20))
    lot = np.arange(shop.size) // int(rng.choice([3, 20, 100]))
    shop.record("carton_lot", "finish", "settings", np.char.add("K", lot.astype(str)))
    shop.number("carton_weight", "finish", "readings", shop.noise()[lot])
    for step in STEPS:
        moved = shop.noise()[np.cumsum(shop.rarely(4 / shop.size))]
        shop.number(f"{step}_aim", step, "settings", 3 * moved + 0.3 * shop.noise())
    log_odds = -3.5 + rng.uniform(0, 1.5) * shop.wandering(rng.choice([0.9, 0.99, 0.998]))
    log_odds += rng.uniform(0, 4) * _stretch(shop, rng.uniform(0.03, 0.3))
    log_odds += rng.uniform(0, 0.8) * shop.noise()[pd.factorize(product)[0]]
    shop.harm(rng.logistic(size=shop.size) < log_odds)


def _stretch(shop: Workshop, share: float) -> Column:
    since = np.linspace(0, 1, shop.size) - shop.rng.uniform(0, 1 - share)
    return (since >= 0) & (since < share)


def staged(situation: Callable[[Workshop], None], seed: int) -> Simulation:
    situation(shop := Workshop(seed))
    return shop.finish()


_STAGES: dict[str, Callable[[Workshop], None]] = {
    "cliff": cliff,
    "cliff by product": cliff_by_product,
    "window": window,
    "interaction": interaction,
    "three together": three_together,
    "power": power,
    "four thresholds": four_thresholds,
    "machine and product": machine_and_product,
    "tool for a while": tool_for_a_while,
    "worn tool": worn_tool,
    "cavities": cavities,
    "lots of two": partial(lots, size=2),
    "lots of twenty": partial(lots, size=20),
    "lot through a reading": lot_through_a_reading,
    "material of products": material_of_products,
    "waiting": waiting,
    "changeover": changeover,
    "carry-over": carry_over,
    "skipped check": skipped_check,
    "defect codes": defect_codes,
}
SITUATIONS: dict[str, Callable[[int], Simulation]] = {
    name: partial(staged, stage) for name, stage in _STAGES.items()
}
