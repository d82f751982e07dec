"""Turns the rules that were discovered into findings: what each says of each defect in it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.drivers import blame
from lotcause.inference.drivers.defects import Defects
from lotcause.inference.drivers.discovery import Found
from lotcause.inference.drivers.features import FEW_LEVELS, Features
from lotcause.inference.drivers.finding import Finding
from lotcause.inference.drivers.hazards import either, fit_noisy_or
from lotcause.inference.drivers.study import Study
from lotcause.inference.drivers.summary import summarise
from lotcause.inference.drivers.terms import PLACE, Level, Rule, columns_of, without
from lotcause.inference.regression import logistic
from lotcause.schema.drivers import Basis

SHARE_ERROR = 0.06

_MAIN_SHARE = 0.5
_SMOOTH = 0.6  # the part of a rule's effect that lines fitted outside it foretell
_BESIDE_AN_EXCURSION = 0.8
_MOSTLY = 0.6


def explained(
    defects: Defects, study: Study, found: list[Found], through: tuple[str, Indices] | None = None
) -> Iterator[Finding]:
    """`through` names the parameter whose disturbances were studied, and the defects due to it."""
    if not found:
        return
    features = defects.features
    found = [replace(each, rule=_without_symptoms(study, each.rule)) for each in found]
    everywhere = [features.holds(each.rule) for each in found]
    masks = [held[study.rows] for held in everywhere]
    model = fit_noisy_or(study.events, masks)
    base = np.full(len(features), model.base)
    if (background := study.background(model)) is not None:
        base[study.rows] = background
    events = through[1] if through else np.flatnonzero(defects.events)
    inside = np.array([held[events] for held in everywhere])
    risk = either(1 - np.prod(1 - model.chances[:, None] * inside, axis=0), base[events])
    outside = defects.open_to(None) & ~np.any(everywhere, axis=0)
    for place, each in enumerate(found):
        rows, sized = events[inside[place]], defects.are_measured and not through
        if not len(rows) or (
            sized and _is_smooth(defects, study, each.rule, masks[place], outside)
        ):
            continue
        # A narrow rule inside a broad one is no rival to it.
        kin = [{*columns_of(other.rule)} == {*columns_of(each.rule)} for other in found]
        hazard = 1 - np.prod(1 - model.chances[kin, None] * inside[kin], axis=0)
        fired = (hazard / risk)[inside[place]]
        if each.lots:
            fired = _by_lot(features, each.lots.name, each.lots.blame, rows)
        symptom = through[0] if through else None
        finding = as_finding(defects, each, rows, fired, _basis(features, each.rule), symptom)
        own = finding.driver
        chance = max(own.rate - own.rate_elsewhere, 0) / max(1 - own.rate_elsewhere, 1e-9)
        finding = replace(finding, chance=chance)
        if each.lots and each.established and not through:
            left = study.rows[study.events & ~masks[place]]
            chances = _by_lot(features, each.lots.name, each.lots.suspected, left)
            suspected = zip(left[chances > 0].tolist(), chances[chances > 0].tolist(), strict=True)
            finding = replace(finding, suspected=dict(suspected))
        others = fit_noisy_or(study.events, without(masks, place))
        finding = _blamed(features, finding, blame.stand_ins(study, each, others))
        if defects.are_measured:
            struck = rows if through else study.rows[masks[place] & study.events]
            finding = _sized(defects, finding, struck)
        yield _beside_the_network(defects, finding)


def as_finding(
    defects: Defects,
    found: Found,
    struck: Indices,
    fired: Floats,
    basis: Basis,
    through: str | None = None,
) -> Finding:
    held = defects.features.holds(found.rule)
    driver = summarise(
        defects.as_recorded,
        found.rule,
        held[defects.tested],
        quality=defects.quality,
        defect=defects.kind,
        basis=basis,
        established=found.established,
        through=through,
    )
    return Finding(driver, found.rule, np.flatnonzero(held), struck, fired)


def _without_symptoms(study: Study, rule: Rule) -> Rule:
    """A reading that one of the rule's own levels pushes there only says that the level acted."""
    levels = {term.measure.columns[0] for term in rule if term.test == "among"}
    rows = study.rows[study.holds(rule) & study.events]

    def is_pushed(name: str) -> bool:
        pushers = blame.pushers(study.features, name, rows)
        return any(pushers[own][0].mean() > _MOSTLY for own in levels.intersection(pushers))

    numbers = [t for t in rule if t.test in ("above", "below") and len(t.measure.columns) == 1]
    pushed = [term for term in numbers if levels and len(rows) and is_pushed(*term.measure.columns)]
    return tuple(term for term in rule if term not in pushed)


def _is_smooth(defects: Defects, study: Study, rule: Rule, held: Mask, outside: Mask) -> bool:
    """Whether it only marks the far end of effects that add up, which the links describe."""
    numbers = tuple(
        n for term in rule if term.test in ("above", "below") for n in term.measure.columns
    )
    if not numbers:
        return False
    foretold, inside = defects.by_lines(outside, numbers), study.rows[held]
    usual = np.median(defects.distance[study.rows[~held]]) if not held.all() else 0
    return bool(
        foretold[inside].mean() - usual > _SMOOTH * (defects.distance[inside].mean() - usual)
    )


def _by_lot(features: Features, name: str, chances: dict[Level, float], rows: Indices) -> Floats:
    factor = features.factor(name)
    lots = (factor.blends.get(code, [factor.levels[code]]) for code in factor.codes[rows])
    return np.array([max(chances.get(lot, 0) for lot in own) for own in lots])


def _basis(features: Features, rule: Rule) -> Basis:
    first, *rest = rule
    if first.test != "among" or any(term.measure != PLACE for term in rest):
        return "region"
    name = first.measure.columns[0]
    is_mode = features.is_number(name) and len(features.factor(name).levels) <= FEW_LEVELS
    derived = features.history.plant.derived.get(name)
    is_previous = derived and derived.kind == "previous"
    return "region" if is_previous or (is_mode and not rest) else "lot"


def _blamed(features: Features, finding: Finding, shared: dict[str, dict[str, float]]) -> Finding:
    rule, rows = finding.rule, finding.struck
    parts: dict[str, Floats] = {}
    paths, stand_ins = {}, {}
    cut = (term.measure for term in rule if term.test in ("above", "below"))
    lags = {name: measure.lag for measure in cut for name in measure.columns}
    for name, needed in blame.necessity(features, rule, rows).items():
        own = np.full(len(rows), needed)
        pushed = blame.pushers(features, name, (rows - lags[name]).clip(0)) if name in lags else {}
        for pusher, (forced, path) in pushed.items():
            parts[pusher] = np.maximum(needed * forced, parts.get(pusher, 0))
            own = own - needed * forced
            if pusher not in columns_of(rule):
                paths[pusher] = path
        for other, chance in shared.get(name, {name: 1.0}).items():
            parts[other] = np.maximum(chance * own, parts.get(other, 0))
            if other != name:
                stand_ins[other] = name
    return replace(finding, blame=parts, pushers=paths, stand_ins=stand_ins)


def _sized(defects: Defects, finding: Finding, typical: Indices) -> Finding:
    """A rule accounts for a measured result only as far as it is seen to move results."""
    distance, outcome = defects.distance, defects.outcome
    reach = np.quantile(distance[typical], 0.8) / np.maximum(distance[finding.struck], 1)
    fired = finding.fired * logistic((reach - _MAIN_SHARE) / SHARE_ERROR)
    shift = float(np.median(outcome.values[typical]) - outcome.normal)
    return replace(finding, fired=fired, shift=shift)


def _beside_the_network(defects: Defects, finding: Finding) -> Finding:
    """It gives way to a settled cause, and takes the place of any other that the network names."""
    rows, fired, account = finding.struck, finding.fired, defects.account
    if symptom := finding.driver.through:
        return replace(finding, fired=fired * account.sureness[rows], displaces={symptom: fired})
    cause, nodes = account.cause[rows], defects.features.nodes
    named = (*finding.driver.parameters, *finding.stand_ins)
    is_own = np.isin(cause, [nodes[name] for name in named if name in nodes])
    # Beside an excursion, the rule is no likelier to have struck than it ever is.
    rival = account.sureness[rows] * (defects.aside[rows] & ~is_own)
    fired = fired * (1 - rival * (1 - _BESIDE_AN_EXCURSION * finding.driver.rate))
    taken = fired * np.sum([0 * fired, *finding.blame.values()], axis=0).clip(max=1)
    displaces = {
        defects.name(node): taken * (cause == node)
        for node in np.unique(cause[(cause >= 0) & ~is_own]).tolist()
        if node not in defects.settled
    }
    return replace(finding, fired=fired, displaces=displaces)
