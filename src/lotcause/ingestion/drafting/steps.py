"""Sorts the columns that are left into steps."""

import re
from collections import defaultdict

from lotcause.ingestion import headings
from lotcause.ingestion.drafting.document import Document
from lotcause.ingestion.drafting.keys import Arrangement, Columns
from lotcause.ingestion.drafting.long_tables import Sources
from lotcause.ingestion.drafting.roles import count_levels
from lotcause.ingestion.numbers import holds_numbers
from lotcause.schema.batches import value_type
from lotcause.schema.names import fold, listing, quoted
from lotcause.schema.sources import PRODUCT

_PLACE = r"(?:[A-Za-z]|(?i:stand|zone|step|stage|station|pass|op))"
_NUMBERED = (
    re.compile(rf"(?P<stem>.*\D)[ _.-](?P<step>{_PLACE}?\d{{1,3}})"),
    re.compile(rf"(?P<step>{_PLACE}\d{{1,3}})[ _.-](?P<stem>\D.*)"),
)
_FEWEST_TO_JUDGE_TEXT = 20


def draft_steps(plan: Arrangement, sources: Sources, time: str | None, document: Document) -> None:
    remark = (
        "Steps go in process order. Settings are what people or controllers choose, and readings "
        "what is measured. Move the names that were guessed wrong."
    )
    taken: set[str] = set()
    for kind, columns in reversed(plan.columns.items()):
        windows: dict[str, dict[str, object]] = dict(_windows(columns))
        if kind == PRODUCT:
            windows = {name: {} for name in sources.logged_steps} | windows
        columns.pop(time or "", None)
        _drop_useless(columns, document)
        steps = (
            _by_window(columns, list(windows), any(windows.values()) or bool(sources.logged_steps))
            if windows
            else _by_number(columns, document)
        )
        if kind == PRODUCT and sources.tags and not windows and time:
            windows = {list(steps)[-1]: {"before": ["1h", "0s"]}}
            document.guess("No steps' times were found: took the hour before each batch's time.")
        for name, members in steps.items():
            if not members and name not in windows:
                continue
            section = document.section("[[steps]]", "" if taken else remark)
            title = name if kind == PRODUCT else kind if len(steps) == 1 else f"{kind} {name}"
            title = f"{title} {len(taken) + 1}" if title in taken else title
            taken.add(title)
            section.set("name", title)
            section.set("on", None if kind == PRODUCT else kind)
            chosen = [member for member in members if _is_setting(member, columns)]
            section.set("settings", chosen or None)
            section.set("readings", [member for member in members if member not in chosen] or None)
            for key, value in windows.get(name, {}).items():
                section.set(key, value)
            if (
                kind == PRODUCT
                and sources.tags
                and (windows.get(name) or name in sources.logged_steps)
            ):
                section.set("tags", sources.tags, "Keep the tags that belong to this step.")
            elif name in sources.logged_steps and not windows[name]:
                section.set("start", f"{title}_start")
                section.set("end", f"{title}_end")
        _declare(columns, document)
    if sources.tags and not windows:
        document.warnings.append("The batches have no times, so the historian's tags are unused.")
    elif sources.tags:
        sources.draft_historian()


def _windows(columns: Columns) -> dict[str, dict[str, object]]:
    """The steps that columns such as `mix_start` and `mix_end` time, in the order that they run.

    A step with only one of the two has no window, but the wait before or after it is known.
    """
    ends: dict[str, dict[str, object]] = defaultdict(dict)
    for name in (name for name, column in columns.items() if value_type(column.values) == "time"):
        for side, pattern in (("start", headings.START), ("end", headings.END)):
            if match := re.fullmatch(rf"(?:(.+) )?(?:{pattern})", headings.plain(name)):
                ends[match[1] or "process"][side] = name
    timed = {
        step: sides
        for step, sides in ends.items()
        if len(sides) == 2
        or (len(ends) > 1 and all(fold(str(n)) == f"{step} {side}" for side, n in sides.items()))
    }
    starts = {
        step: min(columns.pop(str(column)).values.min() for column in sides.values())
        for step, sides in timed.items()
    }
    return {
        s: timed[s] if len(timed[s]) == 2 else {} for s in sorted(timed, key=starts.__getitem__)
    }


def _drop_useless(columns: Columns, document: Document) -> None:
    for name, column in list(columns.items()):
        values, levels = column.values, count_levels(column.values)
        if value_type(values) == "time":
            reason = "as further times"
        elif levels < 2 <= len(values):
            reason = "as constant"
        elif value_type(values) == "text" and levels > max(
            _FEWEST_TO_JUDGE_TEXT, len(values) / 1.5
        ):
            reason = "as names or free text"
        else:
            continue
        document.leave_out(name, reason)
        del columns[name]


def _by_window(columns: Columns, windows: list[str], spanned: bool) -> dict[str, list[str]]:
    """Where only waits are timed, the rest go last, so that a wait can account for them."""
    steps: dict[str, list[str]] = {name: [] for name in windows}
    for name in columns:
        own = (
            step for step in windows if headings.plain(name).startswith(f"{headings.plain(step)} ")
        )
        steps[next(own, windows[0 if spanned else -1])].append(name)
    return steps


def _by_number(columns: Columns, document: Document) -> dict[str, list[str]]:
    """`SPEED_3` is at step 3, if other names are too, and if there is a `SPEED_` at another."""
    found = {
        name: match
        for name in columns
        if (match := next(filter(None, (form.fullmatch(name) for form in _NUMBERED)), None))
    }
    stems = [match["stem"] for match in found.values()]
    places = [match["step"] for match in found.values()]
    shared = {m["step"] for m in found.values() if stems.count(m["stem"]) > 1}
    order = sorted((step for step in shared if places.count(step) > 1), key=_in_order)
    if len(order) < 2:
        return {"process": list(columns)}
    titles = {step: f"step {step}" if step.isdigit() else step for step in order}
    steps: dict[str, list[str]] = {name: [] for name in ("entry", *titles.values(), "exit")}
    numbered = [name for name in found if found[name]["step"] in titles]
    passed = False
    for name in columns:
        outside = "exit" if passed else "entry"
        steps[titles[found[name]["step"]] if name in numbered else outside].append(name)
        passed |= name == numbered[-1]
    document.guess(f"Took {listing(list(titles.values()))} from names like {quoted(numbered[0])}.")
    return steps


def _in_order(step: str) -> tuple[str, int]:
    letters = step.rstrip("0123456789")
    return letters, int(step[len(letters) :])


def _is_setting(name: str, columns: Columns) -> bool:
    return value_type(columns[name].values) == "text" or headings.sounds_like(
        name, headings.SETTING
    )


def _declare(columns: Columns, document: Document) -> None:
    for name, column in columns.items():
        if value_type(column.values) == "text" and holds_numbers(column.values, ()):
            document.top.merge("categories", [name], "These hold codes, though they are digits.")
        if unit := column.survey.sheet.units.get(name):
            document.section("[units]").set(name, unit)
