"""What mining found, in words and a short table."""

from lotcause.schema.mining import FIGURES, Mined, Rule, Tuning
from lotcause.schema.names import counted
from lotcause.schema.rows import Rows


def figure_rows(mined: Mined) -> Rows:
    return Rows(FIGURES, [report.figures for report in mined.reports])


def describe_mining(mined: Mined) -> str:
    covered = len({(claim.batch, claim.quality) for claim in mined.claims})
    defects = counted(sum(report.defects for report in mined.reports), "defect")
    return f"Mined {counted(len(mined.claims), 'claim')}, about {covered:,} of {defects}."


def describe_tuning(rule: Rule, tuning: Tuning) -> str:
    caveat = "" if tuning.against == "confirmed causes" else " That is agreement, not accuracy."
    return (
        f"Tuned to {rule}: the MRR against {tuning.against} went from {tuning.mrr_before:.3f} "
        f"to {tuning.mrr:.3f}.{caveat}"
    )
