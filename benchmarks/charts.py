"""Control charts beside the `shewhart` package: answers, speed, false alarms and detection.

Every process here is simulated.
"""

import argparse
import time
from functools import partial

import numpy as np
import pandas as pd
import shewhart
from scipy.signal import lfilter

from lotcause.schema.charts import RULES, Baseline, Design
from lotcause.spc.charts import apply_limits
from lotcause.spc.limits import estimate_limits
from lotcause.spc.subgroups import summarise

FIRST_SEED = 10_000  # the method was tuned on seeds below 1,000
WATCHED, GRACE, SHIFT, CORRELATION = 500, 4, 5.0, 0.8
DEFECTIVE_ABOVE = 1.645  # for p charts: one in twenty
CASES = [  # kind, subgroup, baseline
    *(("individuals", 1, baseline) for baseline in (25, 50, 100)),
    ("xbar", 5, 25),
    ("median", 5, 25),
    ("ewma", 1, 100),
    ("ewma", 5, 25),
    ("cusum", 1, 100),
    ("cusum", 5, 25),
    ("p", 50, 25),
]


def chart(values, design, size=1, **baseline):
    points = summarise(values, size)
    return apply_limits(points, estimate_limits(points, design, Baseline(**baseline)))


def process(seed, count, correlation):
    noise = np.random.default_rng(seed).normal(size=count + 50)
    return lfilter([(1 - correlation**2) ** 0.5], [1, -correlation], noise)[50:]


def trial(seed, kind, size, baseline):
    """Healthy until the last points, which are shifted by five overall standard deviations."""
    end = baseline + WATCHED
    values, plain = process(seed, (end + GRACE) * size, CORRELATION), process(seed, end * size, 0)
    values[end * size :] += SHIFT
    if kind == "p":
        values, plain = values > DEFECTIVE_ABOVE, plain > DEFECTIVE_ABOVE
    draw = partial(chart, design=Design(kind), size=size, first=baseline)
    ours, textbook = (draw(values, textbook=way).signals["point"] for way in (False, True))
    false, unwidened = (at.between(baseline + 1, end).sum() / WATCHED for at in (ours, textbook))
    return {
        "false alarms": false,
        "runs over 2%": false > 0.02,
        "shift caught": (ours > end).any(),
        "textbook false alarms": unwidened,
        "independent data widened": bool(draw(plain).limits.widened),
    }


def accuracy(seeds):
    rows = {
        case: pd.DataFrame(trial(FIRST_SEED + seed, *case) for seed in range(seeds)).mean()
        for case in CASES
    }
    return pd.DataFrame(rows).T.rename_axis(["kind", "subgroup", "baseline"])


def timed(work):
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def speed(count):
    million = process(FIRST_SEED, 1_000_000, 0)
    every = tuple(RULES)
    cases = {
        "individuals, 8 rules": (Design(rules=every), 1, shewhart.imr),
        "xbar of 5, 8 rules": (
            Design("xbar", rules=every),
            5,
            partial(shewhart.xbar_r, subgroup="lot"),
        ),
        "ewma": (Design("ewma"), 1, shewhart.ewma),
        "cusum": (Design("cusum"), 1, partial(shewhart.cusum, h=Design.decision)),
    }
    rows = {}
    for name, (design, size, peer) in cases.items():
        # The peer's run rules take minutes on a million points.
        values = million[:count] if design.rules == every else million
        frame = pd.DataFrame({"x": values, "lot": np.arange(len(values)) // 5})
        seconds, ours = timed(partial(chart, values, design, size))
        peer_seconds, theirs = timed(partial(peer, frame, value="x"))
        beyond = set(ours.signals.query("rule == 1")["point"] - 1)
        also = {
            point
            for signal in theirs.signals
            if signal.rule in ("nelson_1", "beyond_limits") and signal.chart not in ("mr", "r")
            for point in signal.points
        }
        rows[name] = {
            "seconds for a million": timed(partial(chart, million, design, size))[0],
            "points compared": len(values),
            "seconds": seconds,
            "shewhart": peer_seconds,
            "times as fast": peer_seconds / seconds,
            "beyond the limits": len(beyond),
            "not in both": len(beyond ^ also),
        }
    return pd.DataFrame(rows).T


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=20_000, help="to compare run rules on")
    parser.add_argument("--seeds", type=int, default=200)
    options = parser.parse_args()
    print(speed(options.points).to_string(float_format="{:.3f}".format), end="\n\n", flush=True)
    print(accuracy(options.seeds).to_string(float_format="{:.1%}".format))


if __name__ == "__main__":
    main()
