"""Mines claims from the SHAP values of random forests."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from threadpoolctl import threadpool_limits

from lotcause.errors import InputError
from lotcause.inference.mining.candidates import apply_rule
from lotcause.inference.mining.forest import GRID, WIDE_GRID
from lotcause.inference.mining.qualities import Miner
from lotcause.inference.screening import without_hindsight
from lotcause.schema.batches import BatchTable
from lotcause.schema.claims import Claim
from lotcause.schema.mining import Mined, QualityReport, Rule

log = logging.getLogger(__name__)


def mine(
    history: BatchTable,
    rule: Rule | None = None,
    *,
    wide: bool = False,
    tune: bool = False,
    known: Sequence[Claim] = (),
    summarise: bool = False,
) -> Mined:
    """Claims about each defect, and a report on each quality.

    `tune` improves on `rule`, against the confirmed causes among `known` if there are enough.
    `summarise` keeps the SHAP values that the summary plot shows.
    """
    if not len(history):
        raise InputError("There is nothing to mine: the store holds no batches.")
    rule, tuning, screened = rule or Rule(), None, without_hindsight(history)
    history = screened.history
    for note in screened.notes:
        log.warning("%s", note)
    # One thread adds numbers in the same order on any machine.
    with threadpool_limits(1, "blas"):
        miner = Miner(history, WIDE_GRID if wide else GRID, summarise=summarise)
        findings = [miner.mine(quality) for quality in history.plant.qualities]
        candidates = [candidate for found in findings for candidate in found.candidates]
        if tune:
            from lotcause.inference.mining.tuning import tune_rule

            rule, tuning = tune_rule(history, candidates, rule, known)
    claims = apply_rule(candidates, rule)
    counts = Counter(claim.quality for claim in claims)
    reports = [_with_count(found.report, counts[found.report.quality], rule) for found in findings]
    summaries = tuple(summary for found in findings for summary in found.summaries)
    return Mined(claims, reports, rule, tuning, summaries)


def _with_count(report: QualityReport, claims: int, rule: Rule) -> QualityReport:
    if claims or report.note:
        return replace(report, claims=claims)
    return replace(report, note=f"No recorded value gave a defect a probability above {rule.p:g}.")
