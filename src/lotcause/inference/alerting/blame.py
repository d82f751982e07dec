"""Finds the parameter whose own move accounts for a signal on a chart."""

from dataclasses import dataclass

import numpy as np

from lotcause.inference.arrays import Floats, Indices
from lotcause.inference.counterfactual import Remake, ancestors
from lotcause.inference.mechanism import Response
from lotcause.inference.network import Network

_MAIN_SHARE = 0.6
_CLEAR = 4.0  # standard errors; high, since the batches were chosen for standing out
_FEWEST_TO_COMPARE = 20


@dataclass(frozen=True)
class Blame:
    causes: tuple[str, ...] = ()
    """Several if the data cannot tell them apart; none if no cause is known."""
    share: float | None = None
    probability: float | None = None
    unrecorded: bool = False
    """The recorded parameters clearly do not account for it."""
    rule: str | None = None
    """The region or lot that it comes from."""


def blame(network: Network, name: str, moved: Indices, usual: Indices) -> Blame:
    """Makes the `moved` batches again with each parameter's mechanism as in the `usual` ones."""
    if (values := _node(network, name)[2]) is None:
        return Blame()
    usual, moved = (rows[np.isfinite(values[rows])] for rows in (usual, moved))
    if len(usual) < _FEWEST_TO_COMPARE or not len(moved):
        return Blame()
    by_links, by_rule = (way(network, name, moved, usual) for way in (_by_links, _by_rule))
    # A shift upstream carries batches into a region, and is then the better answer.
    is_upstream = by_rule.causes and {*by_links.causes} & (upstream(network, by_rule.causes[0]))
    return by_rule if by_rule.causes and not is_upstream else by_links


def _by_links(network: Network, name: str, moved: Indices, usual: Indices) -> Blame:
    node, parts, values = _node(network, name)
    assert values is not None
    rows, count = np.concatenate([usual, moved]), len(usual)
    inputs, classes = network.values[:, rows], network.classes.of_batch[rows]
    residuals = np.zeros_like(inputs)
    for parent in _ancestors(network, parts) & network.mechanisms.keys():
        own = inputs[parent] - network.mechanisms[parent].response.predict(inputs, classes)
        residuals[parent] = own - own[:count].mean()
    effects = sum(Remake(network, part, inputs, residuals, classes).effects for part in parts)
    target = values[rows]
    if node is None and not network.outcomes[name].number:
        target = _as_log_odds(target, count)
    # The last row is the column's own part. Twins count as one.
    effects = np.vstack([effects, target - np.sum(effects, axis=0)])
    names = [*(variable.name for variable in network.variables), name]
    leaders = np.arange(len(names))
    for leader, follower in network.twins:
        leaders[follower] = leaders[leader]
    if node is not None:
        leaders[-1] = leaders[node]
    grouped = np.zeros_like(effects)
    np.add.at(grouped, leaders, effects)

    shifts = grouped[:, count:].mean(axis=1) - grouped[:, :count].mean(axis=1)
    shares = shifts / (shifts.sum() or np.inf)
    most = int(shares.argmax())
    error = grouped[most, :count].std() * np.sqrt(1 / len(moved) + 1 / count)
    if not (shares[most] >= _MAIN_SHARE and abs(shifts[most]) >= _CLEAR * error):
        return Blame()
    if most == len(names) - 1:
        return Blame(unrecorded=True)
    causes = sorted({names[place] for place in np.flatnonzero(leaders == most)})
    return Blame(tuple(causes), share=round(min(float(shares[most]), 1), 2))


def _by_rule(network: Network, name: str, moved: Indices, usual: Indices) -> Blame:
    """The driver whose batches hold most of a move in a quality, or in what it disturbs."""
    values = _node(network, name)[2]
    assert values is not None
    deviations = values[moved] - values[usual].mean()
    for finding in network.findings:
        if finding.is_a_hazard and name in (finding.driver.quality, finding.driver.through):
            inside = np.isin(moved, finding.struck)
            share = float(deviations[inside].sum() / (deviations.sum() or np.inf))
            is_new = inside.mean() > 2 * np.isin(usual, finding.struck).mean()
            if share >= _MAIN_SHARE and is_new:
                cause = max(finding.blame, key=lambda own: finding.blame[own].mean())
                return Blame((cause,), round(min(share, 1), 2), rule=finding.driver.rule)
    return Blame()


def upstream(network: Network, name: str) -> set[str]:
    return {network.variables[node].name for node in _ancestors(network, _node(network, name)[1])}


def _node(network: Network, name: str) -> tuple[int | None, list[Response], Floats | None]:
    """A column's place among the variables, if it has one; what it responds to; and its values."""
    if outcome := network.outcomes.get(name):
        return None, list(outcome.by_delay(len(network.variables)).values()), outcome.values
    for node, mechanism in network.mechanisms.items():
        if network.variables[node].name == name:
            return node, [mechanism.response], network.values[node]
    return None, [], None


def _ancestors(network: Network, parts: list[Response]) -> set[int]:
    return {node for part in parts for node in ancestors(network, part)}


def _as_log_odds(failed: Floats, count: int) -> Floats:
    """Scaled so that the two groups' means differ as their log odds of failing do."""
    before, after = ((part.sum() + 0.5) / (len(part) + 1) for part in np.split(failed, [count]))
    rise = np.log(after / (1 - after)) - np.log(before / (1 - before))
    return failed * (rise / (after - before) if after != before else 0)
