"""Operator rules."""

from lotcause.schema.ontology.kinds import EdgeType, NodeType, Property, key
from lotcause.schema.ontology.observed import PARAMETER

ACTIONS = ("raise", "lower", "switch")
SCORES = ("precision", "recall", "specificity", "f1", "accuracy")

RULE_SET = NodeType(
    "RuleSet",
    "derived",
    "When operators change a setting, as learned from one log.",
    (
        key("setting", "The setting, as the log names it."),
        Property("log", "text", "The name of the log's file.", True),
        Property("samples", "integer", "The samples in the log.", True, least=1),
        Property("events", "integer", "How often operators changed the setting.", True, least=1),
        *(
            Property(name, "number", "On blocks of time that were held out.", True, least=0, most=1)
            for name in SCORES
        ),
        Property("details", "text", "All of it but the rules, as JSON for `advise`.", True),
    ),
)
OPERATOR_RULE = NodeType(
    "Rule",
    "derived",
    "A state of the process in which operators change a setting.",
    (
        key("id", "The setting and the rule's number."),
        Property("setting", "text", "The setting.", True),
        Property(
            "number", "integer", "Where several rules hold, the lowest counts.", True, least=1
        ),
        Property("action", "text", "What is done to the setting.", True, ACTIONS),
        Property("text", "text", "The rule in words.", True),
        Property("support", "integer", "The events it accounts for.", True, not_above="samples"),
        Property("samples", "integer", "The samples in which it holds.", True, least=1),
        Property("details", "text", "The rule as JSON, for `advise`.", True),
    ),
)

HAS_RULE = EdgeType(
    "HAS_RULE", RULE_SET, OPERATOR_RULE, "derived", "A rule of the set.", sources="one"
)
ADJUSTS = EdgeType(
    "ADJUSTS",
    RULE_SET,
    PARAMETER,
    "derived",
    "The setting, if the plant had it when the rules were learned.",
    targets="at most one",
)
