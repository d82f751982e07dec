"""What tracing writes: ranked causes, learned links and the runs behind them."""

from lotcause.schema.ontology.kinds import EdgeType, NodeType, Property, key
from lotcause.schema.ontology.observed import PARAMETER, QUALITY, RESULT

VERDICTS = ("explained", "unexplained", "ordinary variation", "too little history")
BASES = ("excursion", "region", "lot", "confirmed")
STANDINGS = ("established", "lead")

RUN = NodeType(
    "Run",
    "derived",
    "What wrote a derived fact, and from which data.",
    (
        key("id", "The `run` of the edges that it wrote."),
        Property("at", "time", "When it ran, in UTC.", True, aligned=("prov:endedAtTime",)),
        Property("method", "text", "The method.", required=True),
        Property("version", "text", "The version of lotcause.", required=True),
        Property("revision", "integer", "The revision of the store that it read.", required=True),
        Property(
            "learned_from", "integer", "How many batches its links were learned from.", least=1
        ),
    ),
    aligned=("prov:Activity",),
)

WRITTEN_BY = Property(
    "run",
    "text",
    "The id of the Run that wrote it.",
    True,
    refers_to=RUN,
    aligned=("prov:wasGeneratedBy",),
)
NETWORK = NodeType(
    "Network",
    "derived",
    "The learned network, which tracing uses again for as long as it fits the data.",
    (
        key("method", "The method."),
        Property("batches", "integer", "How many batches it was learned from.", True, least=1),
        Property("structure", "text", "Its order and links, in JSON for lotcause alone.", True),
        WRITTEN_BY,
    ),
)
_LINK = (
    Property("strength", "number", "The spread it gives its target, over the usual spread.", True),
    Property("slope", "number", "Change of the target per unit, near normal; null if none."),
    WRITTEN_BY,
)
_CAUSE = (
    Property("rank", "integer", "1 for the likeliest cause.", True, least=1, per_source="unique"),
    Property(
        "probability",
        "number",
        "The chance that it is a main cause of the defect.",
        True,
        least=0,
        most=1,
    ),
    Property("method", "text", "The method.", required=True),
    WRITTEN_BY,
    Property(
        "verdict",
        "text",
        "How well the defect is explained.",
        True,
        VERDICTS,
        per_source="the same",
    ),
    Property("cause_group", "integer", "Shared by causes that cannot be told apart.", True),
    Property("value", "number", "The parameter's value, if it is a number and was recorded."),
    Property("category", "text", "Its value, if it is a category."),
    Property("expected_low", "number", "The low end of the range expected for it."),
    Property("expected_high", "number", "The high end of that range."),
    Property("expected_category", "text", "The category that like batches mostly had."),
    Property("share", "number", "The share of the deviation that it accounts for."),
    Property("path", "text", "The strongest path from it to the quality."),
    Property("compared_with", "integer", "How many good batches it was compared with."),
    Property("conditions", "text", "The conditions that those batches share."),
    Property("batches_earlier", "integer", "For a late effect, how far back `value` was read."),
    Property("lasting", "integer", "1 if it had been off for many batches.", least=0, most=1),
    Property("basis", "text", "What kind of cause it is.", choices=BASES),
    Property("rule", "text", "The driver that the batch falls under."),
    Property("together_with", "text", "The rule's other columns, joined by ` + `."),
    Property("rule_batches", "integer", "How many tested batches the rule holds for.", least=1),
    Property("rate", "number", "The defect rate in those.", least=0, most=1),
    Property("rate_elsewhere", "number", "The rate in the others.", least=0, most=1),
    Property("standing", "text", "The rule's.", choices=STANDINGS),
    Property("to_check", "text", "What the data leaves open about it, and what would settle that."),
)

INFLUENCES_PARAMETER = EdgeType(
    "INFLUENCES", PARAMETER, PARAMETER, "derived", "A learned link between parameters.", _LINK
)
INFLUENCES_QUALITY = EdgeType(
    "INFLUENCES", PARAMETER, QUALITY, "derived", "A learned link to a quality.", _LINK
)
LIKELY_CAUSE = EdgeType(
    "LIKELY_CAUSE", RESULT, PARAMETER, "derived", "A ranked cause, with its evidence.", _CAUSE
)
