import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import prose
from lotcause.ingestion.claims.prose.proposals import ProseReader


@pytest.fixture(scope="module")
def propose(history):
    reader = ProseReader(history)
    return lambda text: reader.propose(text, "minutes")


def test_the_development_corpus_is_still_read_well():
    counts = prose.score("development")["all"]
    assert counts["right"] / counts["proposed"] >= 0.98
    assert counts["right"] / counts["labels"] >= 0.95
    assert counts["same_state"] / counts["blamed"] >= 0.95


@pytest.mark.parametrize(
    ("text", "stances"),
    [
        ("F3 speed caused the high exit temp.", ["supports"]),
        ("F3 speed did not cause the high exit temp.", ["refutes"]),
        ("F3 speed was ruled out for the high exit temp.", ["refutes"]),
        ("F3 speed cannot be ruled out for the high exit temp.", []),
        ("Did F3 speed cause the high exit temp?", []),
        ("F3 speed may have caused the high exit temp.", []),
        ("Check that F3 speed caused the high exit temp.", []),
        ("F3 speed caused the high exit temp, but that is unconfirmed.", []),
        ("The exit temp was high. F3 speed caused the cobble.", []),
        ("F3速度导致出口温度偏高。", ["supports"]),
        ("F3速度不是出口温度偏高的原因。", ["refutes"]),
        ("需要确认F3速度是否导致出口温度偏高。", []),
    ],
)
def test_a_finding_is_told_from_a_denial_a_question_and_a_task(propose, text, stances):
    assert [(c.cause, c.quality, c.state, c.stance) for c in propose(text)] == [
        ("SPEED_3", "EXIT_TEMP", "high", stance) for stance in stances
    ]


def test_a_proposal_keeps_its_words_and_does_not_count(propose):
    [claim] = propose("Lunch was late.\n\nThe strip was Too THIN. The cause was **carbon**. Fine.")
    assert claim.quote == "The strip was Too THIN. The cause was carbon."
    assert (claim.status, claim.source, claim.counts) == ("proposed", "minutes", False)


def test_a_named_batch_narrows_the_claim_to_its_defect(propose):
    found = propose("Coils c-101 and 12 were off gauge. This was due to carbon.")
    assert [(c.batch, c.state) for c in found] == [("C-101", "high"), ("12", "high")]
    [counted] = propose("12 coils were thick due to carbon.")
    assert counted.batch is None


def test_a_batch_and_a_state_do_not_pass_to_the_next_finding(propose):
    _, later = propose("C-101 was thick due to carbon. F2 speed affects thickness.")
    assert (later.cause, later.batch, later.state) == ("SPEED_2", None, None)


def test_named_conditions_narrow_the_claim(propose):
    found = propose("On low-carbon DC01 and DC03, F1 speed causes red rust.")
    assert [(c.cause, c.state, dict(c.conditions)) for c in found] == [
        ("SPEED_1", "fail", {"FAMILY": "low-carbon", "GRADE": grade}) for grade in ("DC01", "DC03")
    ]


def test_a_claim_made_twice_is_proposed_once(propose):
    text = "Carbon affects thickness.\n\nCarbon made the strip thick.\n\nCarbon causes thick coils."
    assert [claim.quote for claim in propose(text)] == ["Carbon made the strip thick."]


@pytest.mark.parametrize(
    "text",
    [
        "The meeting found that the thick coils were\ncaused by carbon. F1 speed was ruled out.",
        "The meeting found that the thick coils were caused\n\nby carbon.\nF1 speed was ruled out.",
        "- thick coils on night shift traced back\n  to carbon\n- F1 speed ruled out",
        "thick coils on night shift traced back to carbon, per the lab\nF1 speed ruled out",
    ],
    ids=["wrapped", "page break", "hanging indent", "a statement a line"],
)
def test_lines_are_joined_only_when_they_were_wrapped(propose, text):
    found = [(claim.cause, claim.stance) for claim in propose(text)]
    assert found == [("CARBON", "supports"), ("SPEED_1", "refutes")]


WORDS = (
    "F3 speed carbon thickness caused by not but , . : ? | - # \n \n\n 导致 厚度 排除 and it 1) P Q"
)


@given(st.lists(st.sampled_from(WORDS.split(" ")) | st.text(max_size=3), max_size=30))
def test_any_text_can_be_read(propose, history, words):
    for claim in propose(" ".join(words)):
        assert claim.cause in history.plant.parameters
        assert claim.quote
