"""Diagnoses in plain sentences, and in short tables."""

from collections import Counter
from collections.abc import Mapping, Sequence

from lotcause.report.driver_wording import rate
from lotcause.report.wording import number
from lotcause.schema.claims import Claim
from lotcause.schema.diagnosis import Cause, Diagnosis, describe_conditions
from lotcause.schema.names import counted, quoted
from lotcause.schema.ontology import UNEXPLAINED, VERDICTS
from lotcause.schema.rows import Rows

Units = Mapping[str, str]

WORTH_A_PARAGRAPH = 0.1
_WORTH_A_MENTION = 0.05
_WITHIN_SCATTER = 3.0
VERDICT_SENTENCES = {
    "explained": "Explained.",
    "unexplained": "Unexplained: no recorded cause is shown to account for it.",
    "ordinary variation": "Ordinary variation: no single thing went wrong.",
    "too little history": "Too little history to say why.",
}


def explain(diagnosis: Diagnosis, units: Units) -> list[str]:
    """A headline, and the lines below it."""
    lines = [_headline(diagnosis, units), VERDICT_SENTENCES[diagnosis.verdict], _basis(diagnosis)]
    lines += _scatter(diagnosis)
    lesser = []
    for cause in diagnosis.causes:
        if deserves_a_paragraph(cause, diagnosis) or cause.claims_against:
            lead = ", only a lead" if is_a_lead(cause, diagnosis) else ""
            lines.append(f"  {cause.rank}. {cause.name}: {cause.probability:.0%} likely{lead}")
            lines += [f"     {line}" for line in _evidence(cause, diagnosis, units)]
        elif cause.share and cause.share >= _WORTH_A_MENTION:
            lesser.append(f"{cause.name} {cause.share:.0%}")
    if lesser:
        opening = (
            "Contributing most"
            if diagnosis.verdict == "ordinary variation"
            else "Also pushing that way"
        )
        lines.append(f"  {opening}: {', '.join(lesser)}.")
    if diagnosis.bystanders:
        names = ", ".join(diagnosis.bystanders)
        lines.append(f"  Unusual, but with no known effect on {diagnosis.quality}: {names}.")
    return lines


def deserves_a_paragraph(cause: Cause, found: Diagnosis) -> bool:
    return cause.probability >= WORTH_A_PARAGRAPH or is_a_lead(cause, found)


def is_a_lead(cause: Cause, found: Diagnosis) -> bool:
    """A rule that holds for a defect which is not explained."""
    return bool(cause.rule) and cause.basis in ("region", "lot") and found.verdict != "explained"


def defect_rows(diagnoses: Sequence[Diagnosis], units: Units) -> Rows:
    """A line for each defect. A cause is named only where the verdict stands behind it."""
    rows = []
    for found in diagnoses:
        cause = found.causes[0]
        evidence = cause.rule if cause.basis in ("region", "lot") else None
        named = (
            _group_name(found, cause),
            cause.probability,
            evidence or observation(cause, units),
        )
        rows.append(
            (
                *(found.batch, found.quality, found.state, found.verdict),
                *(named if found.verdict == "explained" else (None, None, None)),
            )
        )
    return Rows(("batch", "quality", "state", "verdict", "cause", "probability", "evidence"), rows)


def commonest_causes(diagnoses: Sequence[Diagnosis], most: int = 10) -> Rows:
    counts = Counter(
        (_group_name(found, found.causes[0]), found.quality)
        for found in diagnoses
        if found.verdict == "explained"
    )
    rows = [(*names, count) for names, count in counts.most_common(most)]
    return Rows(("commonest causes", "quality", "defects"), rows)


def tally(diagnoses: Sequence[Diagnosis]) -> str:
    counts = Counter[str](found.verdict for found in diagnoses)
    parts = [f"{counts[verdict]:,} {verdict}" for verdict in VERDICTS if counts[verdict]]
    return f"{counted(len(diagnoses), 'defect')}: {', '.join(parts)}."


def _headline(found: Diagnosis, units: Units) -> str:
    opening = f"Batch {found.batch}: {found.quality}"
    if found.value is None:
        code = f" ({found.code})" if found.code else ""
        return f"{opening} {'failed' if found.state == 'fail' else 'passed'}{code}."
    side, limit = ("lower", found.lower) if found.state == "low" else ("upper", found.upper)
    measured = f"{opening} is {amount(found.value, units.get(found.quality))}"
    judged = "in specification"
    if found.state != "ok" and limit is not None:
        judged = f"{'under' if side == 'lower' else 'over'} its {side} limit of {number(limit)}"
    usual = "" if found.usual is None else f" (usually {number(found.usual, 4)})"
    return f"{measured}, {judged}{usual}."


def _basis(found: Diagnosis) -> str:
    shared = f" with {describe_conditions(found.conditions)}" if found.conditions else ""
    return f"Compared with {counted(found.compared_with, 'good batch')}{shared}."


def _scatter(found: Diagnosis) -> list[str]:
    """A limit that lies inside the everyday scatter yields defects with no event behind them."""
    if found.verdict not in ("unexplained", "ordinary variation") or not found.spread:
        return []
    assert found.value is not None and found.usual is not None
    distance = abs(found.value - found.usual) / found.spread
    if distance > _WITHIN_SCATTER:
        return []
    return [f"The result lies within their everyday scatter ({distance:.1f} standard deviations)."]


def _evidence(cause: Cause, found: Diagnosis, units: Units) -> list[str]:
    return [
        *cause_sentences(cause, found, units),
        *([f"Path: {' -> '.join(cause.path)}"] if cause.path else []),
        *(f"For: {_claim(claim)}" for claim in cause.claims_for),
        *(f"Against: {_claim(claim)}" for claim in cause.claims_against),
    ]


def cause_sentences(cause: Cause, found: Diagnosis, units: Units) -> list[str]:
    lines = [] if cause.name == UNEXPLAINED else [f"It was {observation(cause, units)}."]
    lines += rule_sentences(cause)
    if cause.lasting:
        lines.append("It had been off for many batches, not in this one alone.")
    if cause.name != UNEXPLAINED and not (cause.path or cause.claims_for or cause.lasting):
        lines.append("No link is learned yet: it is suspected because the two coincide.")
    if cause.share and cause.share > 0:
        part = f"{cause.share:.0%}" if cause.share < 0.995 else "all"
        what = "the risk of failing" if found.value is None else "the deviation"
        lines.append(f"It accounts for {part} of {what}.")
    if cause.check:
        lines.append(cause.check)
    elif twins := [c.name for c in found.causes if c.group == cause.group and c is not cause]:
        lines.append(f"The data cannot tell it apart from {' or '.join(twins)}.")
    return lines


def rule_sentences(cause: Cause) -> list[str]:
    """An excursion's own size says enough."""
    if not cause.rule or cause.basis == "excursion":
        return []
    assert cause.rate is not None and cause.rate_elsewhere is not None and cause.rule_batches
    lines = [
        f"Where {cause.rule}, {rate(cause.rate)} of {counted(cause.rule_batches, 'batch')} had "
        f"this defect, against {rate(cause.rate_elsewhere)} elsewhere."
    ]
    if cause.standing == "lead":
        lines.append("That is not confirmed on batches kept out of the search.")
    if cause.together_with:
        lines.append(f"It does that harm only together with {' and '.join(cause.together_with)}.")
    return lines


def _claim(claim: Claim) -> str:
    if claim.is_verdict:
        return f"{claim.source}'s claim, {claim.status} for this batch"
    return claim.source + (f", {quoted(claim.quote)}" if claim.quote else "")


def observation(cause: Cause, units: Units) -> str:
    if cause.value is None:
        return "blank" if cause.basis == "region" else "not recorded; judged by its effects"
    if isinstance(cause.value, str):
        usual = cause.expected_category
        return cause.value + (
            f", usually {usual}" if usual not in (None, cause.value) and not cause.rule else ""
        )
    seen = amount(cause.value, units.get(cause.name))
    if cause.batches_earlier:
        seen += f" {counted(cause.batches_earlier, 'batch')} earlier"
    if cause.expected_low is None or cause.expected_high is None or cause.basis == "region":
        return seen
    low, high = cause.expected_low, cause.expected_high
    digits = next((n for n in (4, 5) if number(low, n - 1) != number(high, n - 1)), 6)
    return f"{seen}, expected {number(low, digits)} to {number(high, digits)}"


def _group_name(found: Diagnosis, cause: Cause) -> str:
    return " or ".join(other.name for other in found.causes if other.group == cause.group)


def amount(value: float, unit: str | None) -> str:
    return f"{number(value)} {unit}" if unit else number(value)
