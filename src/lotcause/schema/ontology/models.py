"""Quality models that were kept."""

from lotcause.schema.ontology.kinds import EdgeType, NodeType, Property, key
from lotcause.schema.ontology.observed import PARAMETER, QUALITY

QUALITY_MODEL = NodeType(
    "QualityModel",
    "derived",
    "The model kept for a quality: its settings and findings. It is refitted to predict.",
    (
        key("quality", "The name of the quality."),
        Property("best", "text", "The family that was chosen, or the mean if none beat it.", True),
        Property("verdict", "text", "What it is worth.", required=True),
        Property("r2", "number", "R² on held-out batches.", required=True, most=1),
        Property("mae", "number", "The mean absolute error on those.", required=True, least=0),
        Property("mse", "number", "The mean squared error on those.", required=True, least=0),
        Property("revision", "integer", "The revision of the store that it read.", required=True),
        Property("description", "text", "Its settings and all that its page shows, as JSON.", True),
    ),
)

PREDICTS = EdgeType(
    "PREDICTS", QUALITY_MODEL, QUALITY, "derived", "Its quality.", targets="at most one"
)
WEIGHS = EdgeType(
    "WEIGHS",
    QUALITY_MODEL,
    PARAMETER,
    "derived",
    "A parameter that it predicts from, which need not be a cause.",
    (Property("importance", "number", "The error that it removes, over the mean's error.", True),),
)
