"""For the sample plant: a driver."""

from lotcause.kg.drivers import replace_drivers
from lotcause.schema.drivers import Breakdown, Driver


def add(graph):
    counts = Breakdown(
        "curve", ("speed",), (("< 3", "> 3"),), (3, 2), (0, 2), (False, True), places=(1, 4)
    )
    rates = {"rate": 1.0, "rate_elsewhere": 0.0, "rate_low": 0.34, "rate_high": 1.0}
    driver = Driver(
        quality="thickness",
        rank=1,
        parameters=("speed",),
        rule="speed > 3",
        batches=2,
        excess_defects=2.0,
        standing="lead",
        defect="high",
        basis="region",
        defects=2,
        through="Batch",
        breakdown=counts,
        lots="007; 8",
        **rates,
    )
    replace_drivers(graph, [driver])
