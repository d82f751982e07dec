"""Claims in sheets, Turtle and prose, Cypher, and what is typed after an option."""

import math
from contextlib import suppress
from datetime import datetime

import click
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lotcause.cli import main
from lotcause.errors import QueryError
from lotcause.improve.recipes.goals import _window
from lotcause.ingestion.claims.prose.proposals import ProseReader
from lotcause.ingestion.claims.statements import read_claim_files
from lotcause.ingestion.states import StateReader
from lotcause.kg.cypher_guard import reading_query
from lotcause.schema.selection import span
from tests.fuzz.fuzzing import damaged, made_of, may_be_refused, tries
from tests.ingestion.claims.conftest import history  # noqa: F401

SHEET = """cause,quality,state,conditions,batch,stance,date
SPEED_3,EXIT_TEMP,high,GRADE=X60; hard,,,2026-03-02
C content,EXIT_THICKNESS,,,12,refutes,
"""
TURTLE = """@prefix : <urn:example:mill:> .
:cold :cause :FURNACE ; :quality :EXIT_TEMP ; :state "low" ; :date "2026-03-02" .
"""
PROSE = (
    *("F3 speed ", "the third stand's ", "roll force ", "carbon ", "high exit temp ", "red rust "),
    *("caused ", "was not ", "ruled out ", "due to ", "but ", "and ", "it ", "except ", "X60 "),
    *("C-101 ", "F1-F4 ", "stands 1 to 999999999 ", "含C量", "导致", "不是", "第三", "²", "٣"),
    *("Root cause: ", "# ", "| ", "|---|", "- ", "1. ", "[x] ", *"().,:;?\n。"),
)
CYPHER = ("MATCH (n) ", "RETURN ", "n", ".x", "1", "//", "/*", "*/", "\\", "DELETE", *"'\"`;\n $(")
TYPED = (*"0123456789.,-+=% e", "..", "+-", "inf", "nan", "²", "٣", "all", "1e999", "9" * 5_000)
PARSED_OPTIONS = [
    (command, option)
    for command in main.commands.values()
    for option in command.params
    if option.callback and option.expose_value and not getattr(option, "is_flag", False)
]


@pytest.fixture(scope="module")
def mill(request):
    return request.getfixturevalue("history")


@tries(40)
@given(
    file=st.tuples(st.just("a.csv"), damaged(SHEET, *',;="\n{', "0000", "effect", "forbidden"))
    | st.tuples(st.just("a.ttl"), damaged(TURTLE, *'<>";.[]()\\', "^^:x", "@en", "\\ud800"))
)
def test_a_damaged_file_of_claims_names_only_what_the_plant_has(write, mill, file):
    with may_be_refused():
        for claim in read_claim_files([write(*file)], mill)[0]:
            assert claim.cause in mill.plant.parameters
            assert claim.batch is None or claim.batch in mill.values.index
            assert claim.id.encode()


@tries(150)
@given(text=made_of(*PROSE, most=25))
def test_any_prose_gives_only_proposals_about_the_plant(mill, text):
    for claim in ProseReader(mill).propose(text, "minutes"):
        assert (claim.status, claim.cause in mill.plant.parameters) == ("proposed", True)
        assert claim.quote


@tries(150)
@given(made_of(*CYPHER))
def test_a_query_that_passes_the_guard_passes_it_again_unchanged(text):
    with may_be_refused():
        checked = reading_query(f"RETURN {text}", ["n"])
        try:
            assert reading_query(checked, ["n"]).split() == checked.split()
        except QueryError as error:
            pytest.fail(str(error))


@tries(60)
@given(made_of(*CYPHER))
def test_quoted_text_is_no_clause_and_hides_none(text):
    literal = "'" + text.replace("\\", "").replace("'", "\\'") + "'"
    assert reading_query(f"RETURN {literal}", ()) == f"RETURN {literal}"
    with pytest.raises(QueryError, match="DELETE is not allowed"):
        reading_query(f"MATCH (n) WHERE n.x = {literal} DELETE n", ())


@tries(200)
@given(st.sampled_from(PARSED_OPTIONS), made_of(*TYPED, "a=", "[" * 5_000, most=5))
def test_an_option_is_parsed_or_is_a_usage_error(parsed, text):
    command, option = parsed
    with may_be_refused(), suppress(click.UsageError):
        option.process_value(click.Context(command), (text,) if option.multiple else text)


@tries(100)
@given(made_of(*TYPED, most=7), st.lists(st.integers(-(10**6), 10**6), min_size=2, max_size=2))
def test_a_range_is_read_as_written_or_refused(text, ends):
    low, high = (end / 100 for end in sorted(ends))
    assert _window("yield", f"{low}..{high}") == (low, high)
    with may_be_refused():
        read = [end for end in _window("yield", text) if end is not None]
        assert read == sorted(read) and all(map(math.isfinite, read))


@tries(60)
@given(
    st.datetimes().map(datetime.isoformat)
    | st.sampled_from(["0001-01-01", "9999-12-31", "2026-W09-1", "20260301"])
    | made_of(*"-:T +Z", "2026", "03", "2026-03-29 02:30"),
    st.sampled_from([None, "Europe/Berlin", "America/Sao_Paulo"]),
)
def test_a_period_never_ends_before_it_starts(text, zone):
    with may_be_refused():
        first, last = span(text, zone)
        assert first <= last


@tries(60)
@given(st.lists(made_of(*TYPED, *"{}\"':;\0", "rpm", '{"rpm":', "rpm=", most=6), max_size=4))
def test_a_stream_gives_finite_numbers_or_text_and_never_stops(lines):
    *states, (row, last) = StateReader(["rpm"], {}).in_lines([*lines, '{"rpm": 5}'])
    assert (row, last) == (len(lines) + 1, {"rpm": 5})
    assert all(math.isfinite(v) for _, s in states for v in s.values() if isinstance(v, float))
