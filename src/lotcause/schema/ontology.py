"""The ontology: every kind of node and edge, declared once.

Store tables, OWL, SHACL, the rules of `check` and the reference page (docs/graph.md) are generated
from this file. `aligned` names the broader terms in published vocabularies.
"""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import Literal

ValueType = Literal["text", "number", "integer", "time"]
Layer = Literal["observed", "claimed", "derived"]
Count = Literal["one", "at most one", "any"]

UNEXPLAINED = "(unexplained)"
STATES = ("low", "ok", "high", "fail")
VERDICTS = ("explained", "unexplained", "ordinary variation", "too little history")


@dataclass(frozen=True)
class Property:
    name: str
    type: ValueType
    meaning: str
    required: bool = False
    choices: tuple[str, ...] = ()
    _: KW_ONLY
    least: float | None = None
    most: float | None = None
    not_above: str | None = None
    """Another property of the same node or edge."""
    refers_to: NodeType | None = None
    """It holds the key of such a node."""
    per_source: Literal["unique", "the same"] | None = None
    """What it is among the edges that leave one node."""
    aligned: tuple[str, ...] = ()


@dataclass(frozen=True)
class NodeType:
    """A kind of node. Its first property is its key; an `open` one also takes a plant's columns."""

    label: str
    layer: Layer
    meaning: str
    properties: tuple[Property, ...]
    open: bool = False
    aligned: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        return self.properties[0].name


@dataclass(frozen=True)
class EdgeType:
    """A kind of edge between two kinds of node. Kinds that share a name share their properties.

    They also share `targets`, which counts the edges of that name that leave one node.
    """

    name: str
    source: NodeType
    target: NodeType
    layer: Layer
    meaning: str
    properties: tuple[Property, ...] = ()
    _: KW_ONLY
    targets: Count = "any"
    sources: Count = "any"
    aligned: tuple[str, ...] = ()
    """`^` marks a term that points the other way."""


Kind = NodeType | EdgeType


def _key(name: str, meaning: str) -> Property:
    return Property(name, "text", meaning, required=True)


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
        _key("name", "`name` in plant.toml."),
        Property("description", "text", "plant.toml as last loaded, in JSON.", required=True),
    ),
)
COLUMN = NodeType(
    "Column",
    "observed",
    "A column that was loaded, and the Batch property that holds it.",
    (
        _key("name", "The column's name in plant.toml."),
        Property("property", "text", "The name, changed if the store cannot take it.", True),
        Property("type", "text", "What it holds.", True, ("number", "text")),
    ),
)
BATCH = NodeType(
    "Batch",
    "observed",
    "One thing that was made. It also has a property for each Column.",
    (
        _key("id", "The key columns, joined by `/`. A parent's starts with its kind: `slab/7`."),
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
        _key("id", "`kind/value`."),
        Property("kind", "text", "The column.", required=True),
        Property("value", "text", "Its value.", required=True),
    ),
    aligned=("skos:Concept",),
)
QUALITY = NodeType(
    "Quality",
    "observed",
    "Something that is tested against a specification.",
    (_key("name", "The column."), Property("unit", "text", "From `[units]` in plant.toml.")),
    aligned=("sosa:ObservableProperty",),
)
RESULT = NodeType(
    "Result",
    "observed",
    "The current test of one quality on one batch. A defect is one that is low, high or fail.",
    (
        _key("id", "`batch/quality`."),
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
        _key("id", "Its batch, name, time, sample, result and unit, joined by `/`."),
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
        _key("id", "Its quality, product and start, joined by `/`."),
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
        _key("id", "`tag/since`."),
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
    f"A setting or a reading. `{UNEXPLAINED}` stands for whatever is not recorded.",
    (
        _key("name", "The column."),
        Property("role", "text", "Its part.", True, ("setting", "reading", "unrecorded")),
        Property("unit", "text", "From `[units]` in plant.toml."),
    ),
    aligned=("ssn:Property",),
)
STEP = NodeType(
    "Step",
    "observed",
    "A stage of the process.",
    (
        _key("name", "Its name in plant.toml."),
        Property("position", "integer", "Its place in the process, from 1.", True, least=1),
    ),
)
EQUIPMENT = NodeType(
    "Equipment", "observed", "A machine or vessel.", (_key("name", "Its name in plant.toml."),)
)
CLAIM = NodeType(
    "Claim",
    "claimed",
    "A statement that a parameter does or does not cause something. Its edges follow from its "
    "properties. While anything that it names is missing, it is dormant and has only STATED_BY.",
    (
        _key("id", "Follows from its source and from what it says."),
        Property("source", "text", "`shap`, or the name of an expert source.", required=True),
        Property("stance", "text", "For or against.", True, ("supports", "refutes")),
        Property("status", "text", "Its review.", True, ("proposed", "confirmed", "rejected")),
        Property("cause", "text", "The parameter that it blames or clears.", required=True),
        Property("quality", "text", "The quality that it is about; null for a link."),
        Property("effect", "text", "For a link, the parameter that the cause acts on."),
        Property("batch", "text", "The batch, if it is about one defect."),
        Property("state", "text", "Null for any defect.", choices=("low", "high", "fail")),
        Property("conditions", "text", "When it holds, as a JSON object of kinds and values."),
        Property("stated_on", "time", "The day that it was made."),
        Property("document", "text", "Where it is written down."),
        Property("quote", "text", "The words that make it."),
        Property("value", "number", "For a mined claim, its SHAP value."),
        Property("probability", "number", "That of the prediction behind it.", least=0, most=1),
        Property("model", "text", "The model that it was mined from."),
        Property("read_from", "text", "The name of the file that it was imported or read from."),
        Property("reviewed_by", "text", "Who last confirmed or rejected it."),
        Property("reviewed_on", "time", "The day of that review."),
        Property("comment", "text", "A remark by its author or its reviewer."),
    ),
    aligned=("prov:Entity",),
)
SOURCE = NodeType(
    "Source",
    "claimed",
    "Who or what makes claims.",
    (
        _key("name", "Its name."),
        Property("credibility", "number", "How far its claims are trusted.", least=0, most=1),
    ),
    aligned=("prov:Agent",),
)
RUN = NodeType(
    "Run",
    "derived",
    "What wrote a derived fact, and from which data.",
    (
        _key("id", "The `run` of the edges that it wrote."),
        Property("at", "time", "When it ran, in UTC.", True, aligned=("prov:endedAtTime",)),
        Property("method", "text", "The method.", required=True),
        Property("version", "text", "The version of lotcause.", required=True),
        Property("revision", "integer", "The revision of the store that it read.", required=True),
    ),
    aligned=("prov:Activity",),
)

_WRITTEN_BY = Property(
    "run",
    "text",
    "The id of the Run that wrote it.",
    True,
    refers_to=RUN,
    aligned=("prov:wasGeneratedBy",),
)
_LINK = (
    Property("strength", "number", "The spread it gives its target, over the usual spread.", True),
    Property("slope", "number", "Change of the target per unit, near normal; null if none."),
    _WRITTEN_BY,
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
    _WRITTEN_BY,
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
BLAMES = EdgeType(
    "BLAMES", CLAIM, PARAMETER, "claimed", "The cause that it names.", targets="at most one"
)
ABOUT_RESULT = EdgeType(
    "ABOUT", CLAIM, RESULT, "claimed", "A claim about one defect.", targets="at most one"
)
ABOUT_QUALITY = EdgeType(
    "ABOUT", CLAIM, QUALITY, "claimed", "A claim about a quality.", targets="at most one"
)
ABOUT_PARAMETER = EdgeType(
    "ABOUT", CLAIM, PARAMETER, "claimed", "A claim about a link.", targets="at most one"
)
HOLDS_UNDER = EdgeType("HOLDS_UNDER", CLAIM, CONDITION, "claimed", "When it applies.")
STATED_BY = EdgeType(
    "STATED_BY",
    CLAIM,
    SOURCE,
    "claimed",
    "Who made it.",
    targets="at most one",
    aligned=("prov:wasAttributedTo",),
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

NODE_TYPES = tuple(value for value in globals().values() if isinstance(value, NodeType))
EDGE_TYPES = tuple(value for value in globals().values() if isinstance(value, EdgeType))
KINDS: tuple[Kind, ...] = (*NODE_TYPES, *EDGE_TYPES)
