"""Drivers in sentences, and in a short table."""

from collections.abc import Sequence

from lotcause.report.wording import percent
from lotcause.schema.drivers import Driver
from lotcause.schema.names import counted
from lotcause.schema.rows import Rows

NONE_FOUND = (
    "No rule separates the bad batches from the good by more than chance would, once neighbours in "
    "time, products and lots are allowed for."
)


def rate(share: float) -> str:
    return percent(share, 1 if 0 < share < 0.1 else 0)


def defect_name(driver: Driver) -> str:
    return driver.quality if driver.defect == "fail" else f"{driver.quality} {driver.defect}"


def foremost(drivers: Sequence[Driver]) -> list[Driver]:
    """Those of all qualities in one order."""
    return sorted(drivers, key=lambda each: (each.standing != "established", -each.excess_defects))


def driver_table(drivers: Sequence[Driver]) -> Rows:
    columns = ("defect", "rank", "standing", "batches", "rate", "95% interval", "elsewhere")
    rows = [
        (
            *(defect_name(each), each.rank, each.standing, each.batches, rate(each.rate)),
            f"{rate(each.rate_low).removesuffix('%')}-{rate(each.rate_high)}".replace(">99", "100"),
            *(rate(each.rate_elsewhere), round(each.excess_defects)),
            each.rule + (f" (through {each.through})" if each.through else ""),
        )
        for each in drivers
    ]
    return Rows((*columns, "excess", "rule"), rows)


def describe_driver(driver: Driver) -> str:
    through = f" It acts by disturbing {driver.through}." if driver.through else ""
    return (
        f"{driver.defects:,} of its {counted(driver.batches, 'batch')} had this defect: "
        f"{rate(driver.rate)} (95% interval {rate(driver.rate_low)} to {rate(driver.rate_high)}), "
        f"against {rate(driver.rate_elsewhere)} elsewhere. That is "
        f"{counted(round(driver.excess_defects), 'defect')} more than the others' rate would give."
        f"{through}"
    )


def tally_drivers(drivers: Sequence[Driver]) -> str:
    established = sum(driver.standing == "established" for driver in drivers)
    return (
        f"Drivers: {established:,} established, and {counted(len(drivers) - established, 'lead')}."
    )
