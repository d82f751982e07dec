"""Recipes that people have adopted."""

from lotcause.schema.ontology.kinds import EdgeType, NodeType, Property, key
from lotcause.schema.ontology.observed import PARAMETER, QUALITY

RECIPE = NodeType(
    "Recipe",
    "claimed",
    "Settings that the plant has adopted. Its edges follow from its properties, for the names "
    "that the plant had then.",
    (
        key("name", "Its name."),
        Property("adopted_at", "time", "When it was adopted, in UTC.", required=True),
        Property("starts_at", "time", "Batches made from then on are judged by it."),
        Property("batches_before", "integer", "With no times, how many came before it.", True),
        Property("conditions", "text", "The product that it is for, as a JSON object.", True),
        Property("targets", "text", "Each quality's window, or null for its limits; JSON.", True),
        Property("settings", "text", "The value of each setting that it prescribes; JSON.", True),
        Property("windows", "text", "The operating window of each number; JSON.", required=True),
        Property("chance", "number", "Its predicted chance of meeting them.", least=0, most=1),
    ),
    aligned=("prov:Plan",),
)
SETS = EdgeType(
    "SETS",
    RECIPE,
    PARAMETER,
    "claimed",
    "A setting that the recipe prescribes.",
    (
        Property("value", "number", "The aim, if it is a number."),
        Property("category", "text", "The choice, if it is a category."),
        Property("low", "number", "The low end of its operating window.", not_above="high"),
        Property("high", "number", "The high end of that window."),
    ),
)
AIMS_AT = EdgeType("AIMS_AT", RECIPE, QUALITY, "claimed", "A quality that the recipe is for.")
