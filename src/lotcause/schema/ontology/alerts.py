"""What watching a folder records."""

from lotcause.schema.ontology.kinds import EdgeType, NodeType, Property, key
from lotcause.schema.ontology.observed import BATCH

ALERT_KINDS = ("drift", "defect", "spike", "file")

WATCHED_FILE = NodeType(
    "WatchedFile",
    "observed",
    "A file that `watch` has taken, as it last was.",
    (
        key("path", "Where it was."),
        Property("stamp", "text", "Its size and times.", required=True),
        Property("digest", "text", "The SHA-256 of its bytes; null if it could not be read."),
        Property("problem", "text", "Why it was not loaded; null if it was."),
    ),
)
WATCHED_COLUMN = NodeType(
    "WatchedColumn",
    "derived",
    "The frozen limits that `watch` charts a quality or a parameter against.",
    (
        key("name", "The column."),
        Property("normals", "text", "The centre and spread of each class, in JSON.", True),
        Property("limits", "text", "The limits, in those spreads, in JSON.", required=True),
        Property("frozen_at", "time", "When either was last added to, in UTC.", required=True),
    ),
)
ALERT = NodeType(
    "Alert",
    "derived",
    "What `watch` said. It stays as it was said, whatever becomes of the data.",
    (
        key("id", "The same for the same event. Webhooks get it as their idempotency key."),
        Property("kind", "text", "What happened.", True, ALERT_KINDS),
        Property("rule", "text", "The rule that was broken.", required=True),
        Property("message", "text", "All of it, in sentences.", required=True),
        Property("raised_at", "time", "When, in UTC.", required=True),
        Property("parameter", "text", "The parameter or quality that broke the rule."),
        Property("direction", "text", "Which way.", choices=("low", "high", "fail")),
        Property("batch", "text", "The id of the Batch that signalled."),
        Property("conditions", "text", "That batch's conditions."),
        Property("value", "number", "That batch's value."),
        Property("cause", "text", "The likely cause; null if none is known."),
        Property("probability", "number", "For a defect, the chance of that.", least=0, most=1),
        Property("share", "number", "The share of the deviation that the cause accounts for."),
        Property("defects", "integer", "How many defects it told of.", True, least=0),
        Property("plot", "text", "The chart as it stood, in JSON."),
        Property("subject", "text", "Later signs that have this cause or column join the alert."),
        Property("kinds", "text", "The kinds of sign that it has come to cover."),
        Property("shown_at", "time", "When it was known to have been printed, in UTC."),
        Property("webhook", "text", "Null if no webhook was given.", choices=("waiting", "sent")),
    ),
)
COVERS = EdgeType(
    "COVERS", ALERT, BATCH, "derived", "The batches that it concerns, with those that came later."
)
