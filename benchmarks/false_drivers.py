"""How many simulated plants in which no parameter matters get a driver all the same.

Their defect rate drifts and differs by product, while lots and set points change.
"""

import argparse
import logging
from concurrent.futures import ProcessPoolExecutor

from benchmarks.scoring import out_of
from benchmarks.tracing import FIRST_SEED
from lotcause.inference.tracing import Tracer
from lotcause.simulate.lures import LURES


def standings(seed):
    logging.getLogger("lotcause").setLevel(logging.ERROR)
    return {driver.standing for driver in Tracer(LURES["nothing matters"](seed).table).drivers()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plants", type=int, default=100)
    seeds = range(FIRST_SEED, FIRST_SEED + parser.parse_args().plants)
    found = list(ProcessPoolExecutor().map(standings, seeds))
    print(f"With an established driver: {out_of(['established' in own for own in found])}")
    print(f"With any driver: {out_of([bool(own) for own in found])}")


if __name__ == "__main__":
    main()
