"""The commands that learn operator rules and apply them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lotcause.errors import InputError
from lotcause.project.base import DEFAULT_STORE, FilePath, OnStore
from lotcause.project.base import log as logger
from lotcause.project.pages import page_path, write_page
from lotcause.schema.names import fold, listing, quoted
from lotcause.schema.ontology.rules import OPERATOR_RULE, RULE_SET

if TYPE_CHECKING:
    from lotcause.kg.store import Snapshot
    from lotcause.schema.rules import Advice, RuleSet


class Rules(OnStore):
    def rules(
        self,
        log: FilePath,
        setting: str,
        *,
        time: str | None = None,
        products: Sequence[str] = (),
        ignore: Sequence[str] = (),
        gap: int = 1,
        noise: float | None = None,
        keep: bool | None = None,
        plot: FilePath | None = None,
    ) -> RuleSet:
        """Learn from a time-stamped log when operators change `setting`.

        Moves one way at most `gap` samples apart are one event, and changes of up to `noise` are
        none. With `keep`, the rules replace the setting's stored ones: by default, if this Project
        was given a store.
        """
        from lotcause.improve.rules.events import find_events
        from lotcause.improve.rules.learning import learn_rules
        from lotcause.ingestion.operating_log import OperatingLog
        from lotcause.kg.rules import replace_rule_set

        if gap < 1 or not (noise is None or noise >= 0):
            raise InputError("The gap should be 1 or more, and the noise 0 or more.")
        page = plot and page_path(plot)
        logger.info("Reading %s", log)
        source = OperatingLog(Path(log), setting)
        named = list(dict.fromkeys(map(source.spelled, products)))
        states = source.read(time, ignore)
        for note in source.notes:
            logger.warning("%s", note)
        if odd := [name for name in named if name == source.setting or name not in states]:
            raise InputError(f"{quoted(odd[0])} cannot name the product, since it has another use.")
        events = find_events(
            states,
            source.setting,
            gap=gap,
            noise=noise,
            products=named,
            likely_products=source.likely_products(),
        )
        learned = learn_rules(events, Path(log).name)
        if page:
            from lotcause.report.rule_sections import rules_section

            write_page(page, "Operator rules", [rules_section(learned)])
        if learned.rules and (str(self._store) != DEFAULT_STORE if keep is None else keep):
            with self._store.write() as graph:
                replace_rule_set(graph, learned)
        return learned

    def advise(
        self, states: Mapping[str, Any] | FilePath | Iterable[str], *, setting: str | None = None
    ) -> Iterator[Advice]:
        """Apply the stored rules, or those of one `setting`, to each state as it comes.

        `states` is one state, a file of them, or lines of CSV, JSON or NAME=VALUE pairs.
        """
        from lotcause.improve.rules.advice import advise
        from lotcause.ingestion.states import StateReader

        stored = self.rule_sets()
        if not (chosen := [s for s in stored if not setting or fold(s.setting) == fold(setting)]):
            held = (
                f"rules only for {listing([s.setting for s in stored])}" if stored else "no rules"
            )
            raise InputError(
                f"The store {self._store} holds {held}. "
                "`lotcause rules LOG --setting NAME --store STORE` learns and keeps them."
            )
        reader = StateReader(
            [name for learned in chosen for name in learned.ranges],
            {name: seen for learned in chosen for name, seen in learned.categories.items()},
        )
        if isinstance(states, Mapping):
            rows = iter([(1, reader.named(states))])
        elif isinstance(states, str | PathLike):
            rows = reader.in_file(Path(states))
        else:
            rows = reader.in_lines(states)
        return (advise(learned, state, row) for row, state in rows for learned in chosen)

    def rule_sets(self) -> list[RuleSet]:
        """The stored rules of each setting."""
        with self._store.read() as graph:
            return self._rule_sets(graph)

    def _rule_sets(self, graph: Snapshot) -> list[RuleSet]:
        from lotcause.kg.rules import read_rule_sets

        kinds = (RULE_SET, OPERATOR_RULE)
        return list(self._remembered(graph, "rules", lambda: read_rule_sets(graph), kinds))
