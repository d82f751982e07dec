"""For the sample plant: operator rules."""

from lotcause.kg.rules import replace_rule_set
from lotcause.schema.ontology import PARAMETER
from lotcause.schema.ontology.rules import SCORES
from lotcause.schema.rules import RAISE, Condition, Excerpt, Rule, RuleSet, Score


def add(graph):
    parameters = graph.nodes(PARAMETER)
    setting = parameters["name"][parameters["role"] == "setting"].iloc[0]
    rule = Rule(RAISE, None, (Condition("level", "<", 40.0),), 30, 32, 2.5, ((35, 0.9), (60, 0)))
    learned = RuleSet(
        setting,
        "log.csv",
        samples=900,
        events=31,
        excerpt=Excerpt((0.0, 1.0, 2.0), (10.0, 10.0, 12.5), (1,)),
        scores=dict.fromkeys(SCORES, Score(0.95, 0.8, 0.99)),
        chance=0.07,
        rules=(rule,),
        ranges={setting: (10, 90), "level": (30, 80)},
    )
    replace_rule_set(graph, learned)
