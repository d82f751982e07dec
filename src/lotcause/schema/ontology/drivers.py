"""What separates bad batches from good."""

from lotcause.schema.ontology.kinds import EdgeType, NodeType, Property, key
from lotcause.schema.ontology.observed import PARAMETER, QUALITY
from lotcause.schema.ontology.traced import BASES, STANDINGS

DRIVER = NodeType(
    "Driver",
    "derived",
    "A rule under which one kind of defect is more common, over all batches.",
    (
        key("id", "`quality/rank`."),
        Property("quality", "text", "The quality.", True),
        Property("rank", "integer", "1 for the quality's first.", True, least=1),
        Property("parameters", "text", "Their names, joined by ` + `.", True),
        Property("rule", "text", "In the plant's names and units.", True),
        Property("batches", "integer", "How many tested batches it holds for.", True, least=1),
        Property("rate", "number", "The defect rate in those.", True, least=0, most=1),
        Property("rate_elsewhere", "number", "The rate in the others.", True, least=0, most=1),
        Property("excess_defects", "number", "Its defects beyond that rate.", True),
        Property("standing", "text", "Whether held-out batches confirm it.", True, STANDINGS),
        Property("defect", "text", "`low`, `high`, `fail`, or a defect code.", True),
        Property("basis", "text", "What kind of cause it is.", True, BASES[:-1]),
        Property("defects", "integer", "The defects under it.", True, not_above="batches"),
        Property("rate_low", "number", "The low end of a 95% interval.", True, not_above="rate"),
        Property("rate_high", "number", "The high end of that interval.", True, most=1),
        Property("through", "text", "The parameter that it disturbs, if that is how it acts."),
        Property("lots", "text", "All the lots or tools of a `lot` driver, joined by `; `."),
        Property("breakdown", "text", "The counts behind its plot, in JSON.", True),
    ),
)
INVOLVES = EdgeType("INVOLVES", DRIVER, PARAMETER, "derived", "A parameter that its rule tests.")
RAISES = EdgeType(
    "RAISES", DRIVER, QUALITY, "derived", "The quality whose defects it raises.", targets="one"
)
