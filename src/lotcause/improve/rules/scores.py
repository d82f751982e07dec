"""How well advice matches what operators did."""

from collections.abc import Callable

import numpy as np
from scipy.special import betaincinv

from lotcause.improve.rules.examples import NOTHING, UNCLEAR
from lotcause.inference.arrays import Floats, Indices
from lotcause.learn.bootstrap import LEVEL, interval
from lotcause.schema.rules import Score

_STRETCHES = 40


def chance_f1(events: Floats, samples: Floats) -> Floats:
    """The F1 of advising a change at every sample, and always the right one."""
    return 2 * events / np.maximum(events + samples, 1)


def f1_of(labels: Indices, advice: Indices) -> float:
    clear = (labels != UNCLEAR) & (advice != UNCLEAR)
    acted, advised = clear & (labels > NOTHING), clear & (advice > NOTHING)
    return 2 * (acted & (labels == advice)).sum() / max(acted.sum() + advised.sum(), 1)


def score(labels: Indices, advice: Indices) -> dict[str, Score]:
    """Both are in order of time. Advice to move the wrong way is a miss and a false alarm."""
    right, acted, advised = labels == advice, labels > NOTHING, advice > NOTHING
    hits = right & acted
    return {
        "precision": _share(hits, advised),
        "recall": _share(hits, acted),
        "specificity": _share(right & ~acted, ~acted),
        # F1 follows from the share of hits among hits, misses and false alarms.
        "f1": _share(hits, 1 * acted + advised - hits, lambda share: 2 * share / (1 + share)),
        "accuracy": _share(right, np.ones(len(labels))),
    }


def _share(parts: Floats, wholes: Floats, scale: Callable[[float], float] = float) -> Score:
    """The wider of two intervals. Resampling stretches of time allows for mistakes that come in
    runs, and Clopper and Pearson's for there being few mistakes or none.
    """
    part, whole, tail = float(parts.sum()), float(wholes.sum()), (1 - LEVEL) / 2
    low = betaincinv(part, whole - part + 1, tail) if part else 0
    high = betaincinv(part + 1, whole - part, 1 - tail) if part < whole else 1
    stretches = np.arange(len(parts)) * _STRETCHES // len(parts)
    resampled = interval(np.divide, np.column_stack([parts, wholes]), stretches) or (low, high)
    ends = min(low, resampled[0]), max(high, resampled[1])
    return Score(*(scale(float(share)) for share in (part / max(whole, 1), *ends)))
