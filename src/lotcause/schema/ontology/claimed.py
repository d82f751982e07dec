"""What people and mining say about causes."""

from lotcause.schema.ontology.kinds import EdgeType, NodeType, Property, key
from lotcause.schema.ontology.observed import CONDITION, PARAMETER, QUALITY, RESULT

CLAIM = NodeType(
    "Claim",
    "claimed",
    "A statement that a parameter does or does not cause something. Its edges follow from its "
    "properties. While anything that it names is missing, it is dormant and has only STATED_BY.",
    (
        key("id", "Follows from its source and from what it says."),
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
        key("name", "Its name."),
        Property("credibility", "number", "How far its claims are trusted.", least=0, most=1),
    ),
    aligned=("prov:Agent",),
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
