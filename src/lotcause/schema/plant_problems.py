"""What can be wrong with a plant description whose sections are each well formed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from lotcause.schema.names import did_you_mean, fold, quoted
from lotcause.schema.ontology import UNEXPLAINED
from lotcause.schema.sources import PRODUCT, Lab, StepLog

if TYPE_CHECKING:
    from lotcause.schema.plant import Plant

MAX_COLUMNS = 5_000


def find_problems(plant: Plant) -> list[str]:
    """Those of the first kind that has any, since each check relies on the ones before."""
    return list(_parent_problems(plant)) or list(_source_problems(plant)) or _name_problems(plant)


def _parent_problems(plant: Plant) -> Iterator[str]:
    kinds = [PRODUCT, *(parent.kind for parent in plant.parents)]
    if bad := [kind for kind, count in Counter(kinds).items() if count > 1 or "/" in kind]:
        yield f"parents: each kind needs a name of its own, with no slash, not {quoted(bad[0])}"
        return
    order = plant.kinds
    for parent in plant.parents:
        if parent.kind not in order:
            yield f"parents[{parent.kind}].of: {quoted(parent.of)} leads to no product"
        elif any(set(parent.key) == set(plant.key(k)) for k in order if k != parent.kind):
            yield f"parents[{parent.kind}].key: another kind of batch has that key"
    for place, step in enumerate(plant.steps):
        if step.on not in kinds:
            yield f"steps[{step.name}].on: no [[parents]] has the kind {quoted(step.on)}"
        elif step.on in order and any(
            later.on in plant.lineage(step.on)[:-1] for later in plant.steps[place:]
        ):
            yield f"steps[{step.name}]: the steps of its batches' parents go above it"


def _source_problems(plant: Plant) -> Iterator[str]:
    for step in plant.steps:
        if step.tags and not plant.historian:
            yield f"steps[{step.name}].tags: there is no [historian] section"
        if step.before and not (plant.time and step.on == PRODUCT):
            yield f"steps[{step.name}].before: its batches have no `time`"
    for key, source in plant.sources.items():
        if len(set(source.columns)) < len(source.columns):
            yield f"{key}: two of its keys name the same column"
        if isinstance(source, Lab | StepLog) and len(source.batch) != len(plant.batch):
            yield f"{key}.batch: it needs as many columns as `batch` has"
    if limits := plant.specifications:
        if not (limits.lower or limits.upper):
            yield "specifications: name the column of `lower` limits, of `upper` ones, or both"
        if (limits.since or limits.until) and not plant.time:
            yield "specifications: dated limits need the batches' `time`"


def _name_problems(plant: Plant) -> list[str]:
    problems = []
    keys: dict[str, str] = {}
    for name, key in plant.mentions():
        if name in keys:
            problems.append(f"{key}: column {quoted(name)} is already named by {keys[name]}")
        keys.setdefault(name, key)
    if plant.weight and plant.declared_types[plant.weight] != "number":
        problems.append(f"weight: column {quoted(plant.weight)} does not hold numbers")
    if UNEXPLAINED in keys:
        problems.append(f"{keys[UNEXPLAINED]}: {quoted(UNEXPLAINED)} is a reserved name")
    problems += [
        f"{keys[name]}: {quoted(name)} is a name that lotcause gives to a column of its own"
        for name in plant.side_columns()
        if name in keys
    ]
    tags = [name for step in plant.steps for pair in step.tags.items() for name in pair]
    products = plant.specifications.product if plant.specifications else ()
    tests = tuple(plant.lab.tests.values()) if plant.lab else ()
    if len(keys) > MAX_COLUMNS:
        problems.append(f"it names {len(keys):,} columns, and the limit is {MAX_COLUMNS:,}")
    for key, names in (("steps", [step.name for step in plant.steps]), ("batch", plant.batch)):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        problems += [f"{key}: {quoted(name)} is there twice" for name in repeated]
    for key, names, known, what in (
        ("categories", plant.categories, (*plant.parameters, *plant.conditions), "a parameter"),
        ("alike", tuple(plant.alike), plant.conditions, "a condition"),
        ("valid", tuple(plant.valid), (*plant.measured, *tags), "a parameter, quality or tag"),
        ("bounds", tuple(plant.bounds), plant.settings, "a setting"),
        ("before_result", plant.before_result, plant.parameters, "a parameter"),
        ("cap", plant.cap, plant.parameters, "a parameter"),
        ("lab.tests", tests, plant.measured, "a parameter or a quality"),
        ("specifications.product", products, plant.conditions, "a condition"),
        ("units", tuple(plant.units), tuple(keys), "a column that this file names"),
        ("aliases", tuple(plant.aliases), tuple(plant.spellings), "a parameter or a quality"),
    ):
        problems += [
            f"{key}: {quoted(name)} is not {what}.{did_you_mean(name, known)}"
            for name in names
            if name not in known
        ]
    owners = {fold(name): name for name in plant.spellings}
    for name, aliases in plant.aliases.items():
        for alias in aliases:
            if (owner := owners.setdefault(fold(alias), name)) != name:
                problems.append(f"aliases.{name}: {quoted(alias)} already means {quoted(owner)}")
    return problems
