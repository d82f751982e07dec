"""Operator rules in the graph: one RuleSet for each setting, and its Rules."""

from dataclasses import replace

import pandas as pd
from pydantic import TypeAdapter, ValidationError

from lotcause.errors import StoreError
from lotcause.kg.store import Snapshot, Transaction
from lotcause.schema.names import compound_key, fold
from lotcause.schema.ontology import PARAMETER
from lotcause.schema.ontology.rules import ADJUSTS, HAS_RULE, OPERATOR_RULE, RULE_SET
from lotcause.schema.rules import Rule, RuleSet

_RULE_SET, _RULE = TypeAdapter(RuleSet), TypeAdapter(Rule)


def read_rule_sets(graph: Snapshot) -> list[RuleSet]:
    sets, rules = graph.nodes(RULE_SET), graph.nodes(OPERATOR_RULE).sort_values("number")
    try:
        return [
            replace(
                _RULE_SET.validate_json(details),
                rules=tuple(map(_RULE.validate_json, rules["details"][rules["setting"] == name])),
            )
            for name, details in zip(sets["setting"], sets["details"], strict=True)
        ]
    except ValidationError:
        raise StoreError("The stored rules are damaged. Learn them again with `rules`.") from None


def replace_rule_set(graph: Transaction, learned: RuleSet) -> None:
    setting = learned.setting

    def its_own(nodes: pd.DataFrame, name: str) -> pd.DataFrame:
        return nodes.loc[[fold(cell) == fold(setting) for cell in nodes[name]]]

    for kind in (RULE_SET, OPERATOR_RULE):
        graph.remove_nodes(kind, its_own(graph.nodes(kind), "setting")[kind.key])
    about = {name: getattr(learned, name) for name in ("setting", "log", "samples", "events")}
    about |= {name: score.value for name, score in learned.scores.items()}
    about["details"] = _RULE_SET.dump_json(replace(learned, rules=())).decode()
    graph.put_nodes(RULE_SET, pd.DataFrame([about]))
    rules = pd.DataFrame(
        {
            "id": compound_key(setting, str(number)),
            "setting": setting,
            "number": number,
            "action": rule.action,
            "text": rule.in_words(setting),
            "support": rule.support,
            "samples": rule.samples,
            "details": _RULE.dump_json(rule).decode(),
        }
        for number, rule in enumerate(learned.rules, 1)
    )
    graph.put_nodes(OPERATOR_RULE, rules)
    parameters = its_own(graph.nodes(PARAMETER), "name")["name"][:1]
    for edge_type, targets in ((HAS_RULE, rules["id"]), (ADJUSTS, parameters)):
        graph.replace_edges(edge_type, pd.DataFrame({"source": setting, "target": targets}), ())
