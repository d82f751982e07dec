"""What the plant's files say: the process, its batches and their results."""

from lotcause.schema.ontology.kinds import EdgeType, NodeType, Property, key

UNEXPLAINED = "(unexplained)"
ROLES = ("setting", "reading", "derived", "unrecorded")
STATES = ("low", "ok", "high", "fail")

_CENSORED = Property("censored", "text", "Set when `value` is only a bound.", choices=("<", ">"))
_LIMITS = (
    Property("lower", "number", "The lower limit.", not_above="upper"),
    Property("upper", "number", "The upper limit."),
)

PLANT = NodeType(
    "Plant",
    "observed",
    "The one plant that the store holds.",
    (
        key("name", "`name` in plant.toml."),
        Property("description", "text", "plant.toml as last loaded, in JSON.", required=True),
    ),
)
COLUMN = NodeType(
    "Column",
    "observed",
    "A column that was loaded, and the Batch property that holds it.",
    (
        key("name", "The column's name in plant.toml."),
        Property("property", "text", "The name, changed if the store cannot take it.", True),
        Property("type", "text", "What it holds.", True, ("number", "text")),
    ),
)
BATCH = NodeType(
    "Batch",
    "observed",
    "One thing that was made. It also has a property for each Column.",
    (
        key("id", "The key columns, joined by `/`. A parent's starts with its kind: `slab/7`."),
        Property("kind", "text", "`product`, or a `kind` under `[[parents]]`.", required=True),
        Property(
            "made_at",
            "time",
            "When it was made, in UTC if there was an offset or a `timezone`.",
            aligned=("prov:generatedAtTime",),
        ),
        Property(
            "arrival", "integer", "Its place in the order of loading its kind.", True, least=0
        ),
    ),
    open=True,
    aligned=("sosa:FeatureOfInterest", "prov:Entity"),
)
CONDITION = NodeType(
    "Condition",
    "observed",
    "One value of a condition column, such as a grade.",
    (
        key("id", "`kind/value`."),
        Property("kind", "text", "The column.", required=True),
        Property("value", "text", "Its value.", required=True),
    ),
    aligned=("skos:Concept",),
)
QUALITY = NodeType(
    "Quality",
    "observed",
    "Something that is tested against a specification.",
    (key("name", "The column."), Property("unit", "text", "From `[units]` in plant.toml.")),
    aligned=("sosa:ObservableProperty",),
)
RESULT = NodeType(
    "Result",
    "observed",
    "The current test of one quality on one batch. A defect is one that is low, high or fail.",
    (
        key("id", "`batch/quality`."),
        Property(
            "value",
            "number",
            "What was measured; null for a quality given as a verdict.",
            aligned=("sosa:hasSimpleResult",),
        ),
        _CENSORED,
        *_LIMITS,
        Property("state", "text", "Null when no limit settles it.", choices=STATES),
    ),
    aligned=("sosa:Observation",),
)
TEST = NodeType(
    "Test",
    "observed",
    "One row of a lab's results. The current one gives its batch the value of that column.",
    (
        key("id", "Its batch, name, time, sample, result and unit, joined by `/`."),
        Property("batch", "text", "The id of its Batch.", required=True),
        Property("name", "text", "The quality or parameter that was tested.", required=True),
        Property("value", "number", "What was measured, in the lab's own unit."),
        _CENSORED,
        Property("text", "text", "The result, if it is no number."),
        Property("unit", "text", "As the lab wrote it."),
        Property("at", "time", "When it was tested."),
        Property("sample", "text", "The lab's name for the sample."),
        Property("status", "text", "Whether it counts.", True, ("current", "superseded", "void")),
        Property("arrival", "integer", "Its place in the order of loading.", True, least=0),
    ),
)
SPECIFICATION = NodeType(
    "Specification",
    "observed",
    "One revision of the limits of one quality, for one product.",
    (
        key("id", "Its quality, product and start, joined by `/`."),
        Property("quality", "text", "The quality.", required=True),
        Property("product", "text", "The conditions that it holds under, in JSON.", True),
        Property("since", "time", "When it came into force; null for always."),
        Property("until", "time", "The first moment that it no longer covers, if one was given."),
        *_LIMITS,
    ),
)
SAMPLES = NodeType(
    "Samples",
    "observed",
    "Some of a historian's newest samples, kept for steps that are loaded later.",
    (
        key("id", "`tag/since`."),
        Property("tag", "text", "The historian's name for the tag.", required=True),
        Property("since", "time", "The time of the first.", required=True),
        Property("until", "time", "The time of the last.", required=True),
        Property("samples", "integer", "How many there are.", True, least=1),
        Property("packed", "text", "Their times and values, compressed.", required=True),
    ),
)
PARAMETER = NodeType(
    "Parameter",
    "observed",
    f"A setting or a reading. `{UNEXPLAINED}` stands for whatever is not recorded. A derived one "
    "has a node once something names it.",
    (
        key("name", "The column."),
        Property("role", "text", "Its part.", True, ROLES),
        Property("unit", "text", "From `[units]` in plant.toml."),
    ),
    aligned=("ssn:Property",),
)
STEP = NodeType(
    "Step",
    "observed",
    "A stage of the process.",
    (
        key("name", "Its name in plant.toml."),
        Property("position", "integer", "Its place in the process, from 1.", True, least=1),
    ),
)
EQUIPMENT = NodeType(
    "Equipment", "observed", "A machine or vessel.", (key("name", "Its name in plant.toml."),)
)

MADE_UNDER = EdgeType("MADE_UNDER", BATCH, CONDITION, "observed", "The batch's conditions.")
KIND_OF = EdgeType(
    "KIND_OF",
    CONDITION,
    CONDITION,
    "observed",
    "A grade's family, where conditions nest.",
    targets="at most one",
    aligned=("skos:broader",),
)
MADE_FROM = EdgeType(
    "MADE_FROM",
    BATCH,
    BATCH,
    "observed",
    "The slab or lot it came from.",
    (Property("share", "number", "How much of it went in, in the file's unit.", least=0),),
    aligned=("prov:wasDerivedFrom",),
)
HAS_RESULT = EdgeType(
    "HAS_RESULT",
    BATCH,
    RESULT,
    "observed",
    "The batch's current results.",
    sources="one",
    aligned=("^sosa:hasFeatureOfInterest",),
)
HAS_TEST = EdgeType(
    "HAS_TEST", BATCH, TEST, "observed", "Every lab test of the batch.", sources="one"
)
LIMITS = EdgeType(
    "LIMITS", SPECIFICATION, QUALITY, "observed", "What it limits.", targets="at most one"
)
MEASURES = EdgeType(
    "MEASURES",
    RESULT,
    QUALITY,
    "observed",
    "What was tested.",
    targets="one",
    aligned=("sosa:observedProperty",),
)
AT_STEP = EdgeType(
    "AT_STEP", PARAMETER, STEP, "observed", "Where it is set or read.", targets="at most one"
)
NEXT = EdgeType(
    "NEXT",
    STEP,
    STEP,
    "observed",
    "The order of the process.",
    targets="at most one",
    sources="at most one",
)
RUNS_ON = EdgeType(
    "RUNS_ON", STEP, EQUIPMENT, "observed", "What the step runs on.", targets="at most one"
)
