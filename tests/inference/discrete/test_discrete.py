import numpy as np
import pytest

from lotcause.errors import InputError
from lotcause.inference.discrete import export_network, published_protocol, trace
from lotcause.schema.claims import Claim
from lotcause.schema.ontology import UNEXPLAINED
from lotcause.schema.plant import Quality
from tests.small_plants import claims_on, history_of, ordinary, plant_fault


def diagnose(history, claims, top=50):
    return {found.batch: found for found in trace(history, history.values.index, claims, top=top)}


def outcome(found):
    return found.verdict, found.causes[0].name


@pytest.fixture
def frame():
    return ordinary()


def test_claims_about_other_defects_explain_this_one(frame):
    first = plant_fault(frame, "x1", slice(0, None, 30))
    second = plant_fault(frame, "x2", slice(7, None, 30), -8)
    frame.loc["B11", "y"] = 9
    found = diagnose(history_of(frame), claims_on("x1", first[1:]) + claims_on("x2", second[1:]))
    assert list(found)[:3] == ["B0", "B7", "B11"]
    assert outcome(found["B0"]) == ("explained", "x1")
    assert outcome(found["B7"]) == ("explained", "x2")
    assert outcome(found["B11"]) == ("unexplained", UNEXPLAINED)
    cause = found["B0"].causes[0]
    assert cause.value == frame.loc["B0", "x1"] and cause.probability > 0.95
    assert (cause.expected_low, cause.expected_high) == pytest.approx((-2, 2), abs=0.3)


def test_the_tables_are_the_smoothed_counts(frame):
    faulty = plant_fault(frame, "x1", slice(0, None, 60), 20)
    rate, strength, leak = 9 / 602, 9 / 10, 3 / 594
    active = (8 + 2 * rate) / (10 + 2)
    defect = 1 - (1 - leak) * (1 - active * strength)
    causes = diagnose(history_of(frame), claims_on("x1", faulty[:8]))["B0"].causes
    expected = [active * (1 - (1 - strength) * (1 - leak)) / defect, leak / defect]
    assert [cause.probability for cause in causes] == pytest.approx(expected, abs=1e-11)


def test_a_state_with_no_claims_is_unexplained(frame, caplog):
    high = plant_fault(frame, "x1", slice(0, None, 30))
    plant_fault(frame, "x1", slice(7, None, 30), -8, result=-9)
    found = diagnose(history_of(frame), claims_on("x1", high))
    assert outcome(found["B7"]) == ("unexplained", UNEXPLAINED)
    assert 'none for "y low"' in caplog.text


def test_a_defect_is_compared_within_its_grade_and_an_unseen_grade_with_all(frame):
    frame["grade"] = ["a", "b"] * 300
    frame.loc["B3", "grade"] = "new"
    claims = claims_on("x1", plant_fault(frame, "x1", slice(0, None, 16)))
    claims += claims_on("x2", plant_fault(frame, "x2", slice(1, None, 16)))
    plant_fault(frame, "x1", [3])
    found = diagnose(history_of(frame, ["grade"]), claims)
    assert (found["B0"].conditions, found["B0"].compared_with) == ({"grade": "a"}, 262)
    assert [cause.name for cause in found["B0"].causes] == ["x1", UNEXPLAINED]
    assert (found["B3"].conditions, outcome(found["B3"])) == ({}, ("too little history", "x1"))


def test_one_claim_is_no_pattern(frame):
    plant_fault(frame, "x1", slice(0, None, 30))
    found = diagnose(history_of(frame), claims_on("x2", plant_fault(frame, "x2", [5])))
    assert outcome(found["B5"]) == ("unexplained", "x2")


@pytest.mark.parametrize(("steps", "verdict"), [("01", "unexplained"), ("10", "explained")])
def test_a_claim_on_what_followed_an_upstream_fault_explains_nothing(frame, steps, verdict):
    faulty = plant_fault(frame, "x0", slice(0, None, 30))
    frame["x1"] += frame["x0"]
    history = history_of(frame, steps=[[f"x{number}"] for number in steps])

    assert outcome(diagnose(history, claims_on("x1", faulty))["B0"]) == (verdict, "x1")


def test_a_blank_explains_nothing(frame):
    faulty = plant_fault(frame, "x1", slice(0, None, 30))
    frame.loc["B0", "x1"] = np.nan
    found = diagnose(history_of(frame), claims_on("x1", faulty))["B0"]
    assert found.verdict == "unexplained" and found.causes[0].value is None


def test_copies_share_a_group(frame):
    faulty = plant_fault(frame, "x1", slice(0, None, 30))
    frame["x2"] = 3 * frame["x1"] + 1
    claims = claims_on("x1", faulty[::2]) + claims_on("x2", faulty[1::2])
    assert [cause.group for cause in diagnose(history_of(frame), claims)["B0"].causes] == [1, 1, 3]


def test_only_claims_that_count_become_latent_causes(frame):
    faulty = plant_fault(frame, "x1", slice(0, None, 30))
    history, mined = history_of(frame), claims_on("x1", faulty)

    def first(*claims):
        return diagnose(history, claims)["B0"].causes[0].name

    def expert(**more):
        return Claim("x1", "lab", quality="y", **{"status": "confirmed"} | more)

    assert first(expert()) == first(*mined, expert(stance="refutes", status="rejected")) == "x1"
    assert first(expert(status="proposed")) == first(expert(state="low")) == UNEXPLAINED
    assert first(*mined, expert(stance="refutes")) == UNEXPLAINED
    assert first(*mined, *claims_on("x1", faulty, "lab", status="rejected")) == UNEXPLAINED
    assert first(*claims_on("gone", faulty), *claims_on("x1", ["no such batch"])) == UNEXPLAINED


def assert_pgmpy_agrees(history, claims, batch):
    from pgmpy.inference import VariableElimination
    from pgmpy.readwrite import BIFReader

    exported = export_network(history, claims, batch)
    model = BIFReader(string=exported.bif).get_model()
    assert model.check_model()
    evidence = {row["node"]: row["evidence"] for row in exported.nodes if row["evidence"]}
    latents = {row["name"]: row for row in exported.nodes if row["kind"] == "latent cause"}
    causes, peer = diagnose(history, claims)[batch].causes, VariableElimination(model)
    assert {cause.name for cause in causes} == set(latents)
    for cause in causes:
        node = latents[cause.name]["node"]
        posterior = peer.query([node], evidence, elimination_order="MinFill", show_progress=False)
        expected = pytest.approx(posterior.get_value(**{node: "yes"}), abs=1e-9)
        assert cause.probability == expected and latents[cause.name]["posterior"] == expected
    return causes


def test_pgmpy_agrees_on_thirty_latent_causes():
    frame, claims = ordinary(1500, 30), []
    for number in range(30):
        faulty = plant_fault(frame, f"x{number}", slice(number, None, 300))
        claims += claims_on(f"x{number}", faulty)
    plant_fault(frame, "x9", [4])
    frame.loc["B4", "x20"] = np.nan
    causes = assert_pgmpy_agrees(history_of(frame), claims, "B4")
    assert len(causes) == 31 and {cause.name for cause in causes[:2]} == {"x4", "x9"}


def test_pgmpy_agrees_on_awkward_names_and_a_level_never_seen(frame):
    names = [
        "table speed (m/s)",
        "温度",
        "压力",
        "variable; {x} // probability",
        "Unexplained",
        "Y",
    ]
    frame = frame.rename(columns={f"x{number}": name for number, name in enumerate(names)})
    frame["2nd supplier"] = ["other", "A & B"] * 300
    claims = claims_on("2nd supplier", plant_fault(frame, "2nd supplier", slice(9, None, 50), "é"))
    for number, name in enumerate(names):
        claims += claims_on(name, plant_fault(frame, name, slice(number, None, 50), -8))
    frame.loc["B1", "2nd supplier"] = "brand new"
    assert assert_pgmpy_agrees(history_of(frame), claims, "B1")[0].name == "温度"
    found = diagnose(history_of(frame), claims)["B9"]
    assert outcome(found) == ("explained", "2nd supplier") and found.causes[0].value == "é"


def test_pgmpy_agrees_on_a_network_with_no_claims(frame):
    plant_fault(frame, "x1", [0])
    assert len(assert_pgmpy_agrees(history_of(frame), [], "B0")) == 1


@pytest.mark.parametrize(
    ("batch", "quality", "message"),
    [
        ("B9999", None, "no batch"),
        ("B1", None, "has no defect"),
        ("B0", "why", "no quality"),
        ("B0", None, 'defects in "y", "x1": give --quality'),
    ],
)
def test_a_network_needs_one_defect(frame, batch, quality, message):
    plant_fault(frame, "x1", [0])
    history = history_of(frame, qualities=[Quality(name=name, upper=4) for name in ("y", "x1")])
    with pytest.raises(InputError, match=message):
        export_network(history, [], batch, quality)


def test_the_protocol_scores_a_fifth_of_the_claims_on_the_rest(frame):
    claims = claims_on("x1", plant_fault(frame, "x1", slice(0, None, 20)))
    claims += claims_on("x2", plant_fault(frame, "x2", slice(0, None, 30)))
    score = published_protocol(history_of(frame), claims)
    assert (score.defects, score.hits_at_1, score.mrr) == (8, 1, 1)


def test_the_protocol_never_lets_a_claim_find_itself():
    frame, claims = ordinary(parameters=20), []
    for number in range(20):
        claims += claims_on(f"x{number}", plant_fault(frame, f"x{number}", [number]))
    assert published_protocol(history_of(frame), claims).mrr == 0
    with pytest.raises(InputError, match="at least 5 defects"):
        published_protocol(history_of(frame), claims[:4])
