"""Control limits that someone froze, and gauge checks that someone kept."""

from lotcause.schema.charts import KINDS as CHART_KINDS
from lotcause.schema.charts import SIDES, SPREADS
from lotcause.schema.ontology.kinds import EdgeType, NodeType, Property, key
from lotcause.schema.ontology.observed import PARAMETER, QUALITY

CONTROL_LIMITS = NodeType(
    "ControlLimits",
    "derived",
    "Frozen limits of one control chart. New data leaves them as they are.",
    (
        key("id", "Its column, kind, subgroup and condition."),
        Property("charted", "text", "The name of the column.", True),
        Property("condition", "text", "Such as `product=A`; null for all batches."),
        Property("frozen_at", "time", "When, in UTC.", True, aligned=("prov:generatedAtTime",)),
        Property("kind", "text", "The kind of chart.", True, CHART_KINDS),
        Property("subgroup", "text", "A size, a column or a period; null for single values."),
        Property("side", "text", "Which limits it has.", True, SIDES),
        Property("rules", "text", "The numbers of its Nelson rules, one to a line.", True),
        Property("width", "number", "From the centre to a limit, in sigmas.", True, least=0),
        Property("weight", "number", "EWMA's lambda.", True, least=0, most=1),
        Property("slack", "number", "CUSUM's k.", True, least=0),
        Property("decision", "number", "CUSUM's h.", True, least=0),
        Property("bad", "text", "For a p chart, the words for a defect, one to a line."),
        Property("inspected", "text", "For a p chart of counts, a number or a column."),
        Property("split_by", "text", "The columns of `condition`, one to a line."),
        Property("center", "number", "The centre line, for the usual subgroup."),
        Property("lower", "number", "The lower limit, for the usual subgroup."),
        Property("upper", "number", "The upper limit, for the usual subgroup."),
        Property("mean", "number", "The baseline's mean.", True),
        Property("sigma", "number", "The short-term spread of single values.", True, least=0),
        Property("spread", "text", "What `sigma` was estimated from.", True, SPREADS),
        Property("size", "integer", "The size of the usual subgroup.", True, least=1),
        Property("points", "integer", "How many points the limits rest on.", True, least=1),
        Property("extra_sigma", "number", "The spread of points on top of that.", True, least=0),
        Property("lag_one", "number", "The correlation that EWMA and CUSUM take out.", True),
        Property("persistence", "number", "How much further their sums stray.", True, least=1),
        Property("stretch_above", "number", "For skew, a factor on the upper limit.", True),
        Property("stretch_below", "number", "For skew, a factor on the lower limit.", True),
        Property("stretch_spread", "number", "A factor on the limit of the spread.", True),
        Property(
            "widened", "text", "Why they are wider than the textbook's, one reason to a line."
        ),
        Property("notes", "text", "Cautions about the baseline, one to a line."),
        Property("removed", "text", "The points that cleaning removed, one to a line."),
    ),
)
LIMITS_OF_QUALITY = EdgeType(
    "LIMITS_OF", CONTROL_LIMITS, QUALITY, "derived", "The quality charted.", targets="at most one"
)
LIMITS_OF_PARAMETER = EdgeType(
    "LIMITS_OF",
    CONTROL_LIMITS,
    PARAMETER,
    "derived",
    "The parameter charted.",
    targets="at most one",
)
GAUGE_CHECK = NodeType(
    "GaugeCheck",
    "claimed",
    "Two columns that measure the same thing, which the report compares.",
    (
        key("gauge", "The column of the gauge."),
        Property("reference", "text", "The column of its reference.", True),
        Property("tolerance", "number", "The largest bias that does no harm.", least=0),
    ),
)
