"""Reads what is asked for, and checks it against the plant."""

import math
import re
from collections.abc import Collection, Iterable, Mapping

from lotcause.errors import InputError
from lotcause.schema.batches import BatchTable, fold_category, value_type
from lotcause.schema.names import fold, listing, quoted, spelled
from lotcause.schema.plant import Plant
from lotcause.schema.recipes import Goals, Value, Window

_AROUND = re.compile(r"(.+?)(?:±|\+-|\+/-)(.+?)(%?)")
_MOST_DIRECTIONS = 4


def split_selection(
    plant: Plant, where: Mapping[str, str]
) -> tuple[dict[str, str], dict[str, str]]:
    """What `where` fixes, and what it selects by. Other products stay, to be learned from."""
    named = {spelled(name, plant.columns, "column"): value for name, value in where.items()}
    if judged := [q.name for q in plant.qualities if q.name in named]:
        raise InputError(f"Batches chosen by their {quoted(judged[0])} would give a false recipe.")
    fixed = {n: value for n, value in named.items() if n in (*plant.parameters, *plant.conditions)}
    return fixed, {name: value for name, value in named.items() if name not in plant.conditions}


def read_goals(
    history: BatchTable,
    targets: Mapping[str, str | Window | None],
    minimise: str | Iterable[str],
    maximise: str | Iterable[str],
    fix: Iterable[tuple[str, Value]],
    bounds: Mapping[str, str | Window],
    hold: Mapping[str, Value],
    chance: float,
) -> Goals:
    """With no goal at all, the goal is to have every quality in specification."""
    plant = history.plant
    settings, qualities = plant.settings, [quality.name for quality in plant.qualities]
    if not settings:
        raise InputError(
            "There is nothing to move: plant.toml lists no `settings`. Move what people or "
            "controllers choose there from `readings`, and ingest again."
        )
    if not 0 < chance < 1:
        raise InputError(f"The chance should lie between 0 and 1, as 0.9 does, not {chance:g}.")

    def numeric(name: str, choices: Collection[str], what: str) -> str:
        name = _named(plant, name, choices, what)
        if value_type(history.column(name)) == "text":
            raise InputError(f"{quoted(name)} is not a number. Give it a value with --fix.")
        return name

    directions: dict[str, int] = {}
    for sign, names in ((1, maximise), (-1, minimise)):
        for given in [names] if isinstance(names, str) else names:
            name = numeric(given, [*qualities, *settings], "quality or setting")
            if directions.setdefault(name, sign) != sign:
                raise InputError(f"{quoted(name)} cannot be both minimised and maximised.")
    if len(directions) > _MOST_DIRECTIONS:
        raise InputError(f"Minimise or maximise at most {_MOST_DIRECTIONS} things at once.")
    if not (targets or directions):
        judged = (q.name for q in plant.qualities if history.results(q)["state"].notna().any())
        if not (targets := dict.fromkeys(judged)):
            raise InputError("No result has a limit, so give --target, --minimise or --maximise.")

    fixed: dict[str, Value] = {}
    for name, value in fix:
        name = _named(plant, name, [*plant.parameters, *plant.conditions], "parameter or condition")
        if fixed.setdefault(name, meant := _value(history, name, value)) != meant:
            raise InputError(f"{quoted(name)} is given two different values.")
    limits = {name: _window(name, ends) for name, ends in plant.bounds.items()}
    limits |= {numeric(n, settings, "setting"): _window(n, ends) for n, ends in bounds.items()}
    for name, value in fixed.items():
        if name in directions:
            raise InputError(f"{quoted(name)} is fixed, so it cannot be minimised or maximised.")
        if name in limits and not (isinstance(value, float) and _within(value, limits[name])):
            raise InputError(f"{quoted(name)} is fixed at {value}, which is outside its bounds.")
    wanted = {_named(plant, name, qualities, "quality"): ends for name, ends in targets.items()}
    return Goals(
        {name: _target(history, name, ends) for name, ends in wanted.items()},
        directions,
        fixed,
        limits,
        {numeric(n, settings, "setting"): abs(_number(n, v)) for n, v in hold.items()},
        chance,
    )


def _named(plant: Plant, name: str, choices: Collection[str], what: str) -> str:
    """By its name, an alias, or its name up to a bracket if no other starts so."""
    stems = [own for own in plant.spellings if fold(own.partition("(")[0]) == fold(name)]
    meant = {fold(name): stems[0]} if len(stems) == 1 else {}
    meant |= {fold(word): own for own, words in plant.spellings.items() for word in words}
    own = name if name in plant.spellings else meant.get(fold(name), name)
    if own in plant.spellings and own not in choices:
        role = "reading" if own in plant.parameters else "quality"
        role = "setting" if own in plant.settings else role
        raise InputError(f"{quoted(own)} is a {role} in plant.toml, and this needs a {what}.")
    return spelled(own, choices, what)


def _value(history: BatchTable, name: str, value: Value) -> Value:
    column = history.column(name)
    if value_type(column) != "text":
        return _number(name, value)
    levels = {fold_category(level): level for level in sorted(column.dropna().unique())}
    if (level := levels.get(fold_category(str(value)))) is None:
        raise InputError(
            f"No batch has {quoted(str(value))} in column {quoted(name)}. "
            f"It holds {listing(list(levels.values()))}."
        )
    return level


def _target(history: BatchTable, name: str, ends: str | Window | None) -> Window | None:
    quality = next(quality for quality in history.plant.qualities if quality.name == name)
    if ends and quality.bad:
        raise InputError(f"{quoted(name)} is a verdict. To aim at a pass, give its name alone.")
    if not ends and history.results(quality)["state"].isna().all():
        raise InputError(f"{quoted(name)} has no limits. Give a window, as in {name}=10..12.")
    window = _window(name, ends) if ends else None
    if window and window[0] == window[1]:
        raise InputError(f"The target for {quoted(name)} needs some width, as in 100+-5%.")
    return window


def _window(name: str, ends: str | Window) -> Window:
    if not isinstance(ends, str):
        low, high = (None if end is None or math.isinf(end) else _number(name, end) for end in ends)
    elif around := _AROUND.fullmatch(ends.strip()):
        centre, reach = _number(name, around[1]), _number(name, around[2])
        reach *= abs(centre) / 100 if around[3] else 1
        low, high = (float(f"{centre + side * reach:.12g}") for side in (-1, 1))
    elif ends.count("..") == 1 and "..." not in ends and ends.strip() != "..":
        low, high = (_number(name, end) if end.strip() else None for end in ends.split(".."))
    else:
        raise InputError(
            f"{quoted(ends)} is no range for {quoted(name)}. "
            "Write it as 10..12, 10.., ..12, 11+-1 or 11+-5%."
        )
    if low is not None and high is not None and low > high:
        raise InputError(f"The range for {quoted(name)} should start with its low end.")
    return low, high


def _within(value: float, window: Window) -> bool:
    low, high = window
    return (low is None or value >= low) and (high is None or value <= high)


def _number(name: str, value: Value) -> float:
    try:
        if math.isfinite(number := float(value)):
            return number
    except ValueError:
        pass
    raise InputError(f"{quoted(name)} needs a number such as 1250.5, not {quoted(str(value))}.")
