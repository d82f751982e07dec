import numpy as np
import pytest

from lotcause.inference.credibility import credibility
from lotcause.inference.methods import score_method
from lotcause.inference.tracing import Tracer
from lotcause.schema.claims import Claim
from tests.plants import chain, diagnoses, first, noise, table


def said(cause, source="process team", **more):
    return Claim(cause, source, **{"quality": "y", "status": "confirmed", **more})


@pytest.fixture(scope="module")
def toss_up():
    """In b70, two parameters go wild for the first time, and y with them."""
    own = noise(1, 120, left=[70], right=[70], calm=[], y=[70])
    own["y"] = 1.2 * own["y"] + 2 * own["calm"] + 4 * (np.arange(120) == 70)
    return table({**own, "grade": ["a", "b"] * 60}, conditions=["grade"])


@pytest.mark.parametrize("cause", ["left", "right"])
def test_a_claim_settles_what_the_data_leaves_open(toss_up, cause):
    claim = said(cause, conditions=(("grade", "a"),), state="high")
    found = diagnoses(toss_up, [claim])["b70"]
    assert (first(found), found.causes[0].claims_for) == (cause, (claim,))
    assert found.causes[0].probability > 2 * found.causes[1].probability


def test_a_denial_counts_against_a_cause_and_is_listed(toss_up):
    denial = said("left", stance="refutes")
    causes = {cause.name: cause for cause in diagnoses(toss_up, [denial])["b70"].causes}
    assert causes["right"].rank < causes["left"].rank
    assert causes["left"].claims_against == (denial,)


@pytest.mark.parametrize(
    "change",
    [
        {"status": "proposed"},
        {"status": "rejected"},
        {"state": "low"},
        {"conditions": (("grade", "b"),)},
    ],
)
def test_a_claim_that_does_not_count_or_apply_changes_nothing(toss_up, change):
    assert diagnoses(toss_up, [said("left", **change)])["b70"] == diagnoses(toss_up)["b70"]


def test_a_long_history_outweighs_wrong_claims():
    wrong = [said("hum", f"team {n}") for n in range(5)] + [said("heat", stance="refutes")]
    assert first(diagnoses(table(chain()), wrong)["b110"]) == "heat"


def test_a_verdict_on_the_batch_itself_stands():
    verdicts = [said("hum", batch="b110"), said("heat", batch="b110", status="rejected")]
    found = diagnoses(table(chain()), verdicts)
    chances = {cause.name: cause.probability for cause in found["b110"].causes}
    assert (chances["hum"], chances["heat"]) == (1, 0)
    assert first(found["b210"]) == "heat"


def test_no_defect_is_scored_on_its_own_verdict():
    verdicts = [said("hum", batch="b110"), said("heat", batch="b210")]
    assert score_method("hybrid", table(chain()), verdicts, None).hits_at_1 == 0.5


def test_experts_can_require_and_forbid_links():
    def links(*claims):
        return {
            (link.source, link.target) for link in Tracer(table(chain()), claims).network.links()
        }

    assert ("hum", "flow") in links(said("hum", quality=None, effect="flow"))
    forbidden = links(said("heat", quality=None, effect="flow", stance="refutes"))
    assert ("heat", "flow") not in forbidden
    assert ("flow", "heat") in forbidden


def test_credibility_follows_how_claims_fared():
    confirmed = [said("heat", "lab", batch=f"b{row}") for row in range(10, 1500, 100)]
    claims = [
        *confirmed,
        *(said("heat", "right"), said("hum", "right", stance="refutes")),
        *(said("hum", "wrong"), said("heat", "wrong", stance="refutes")),
        said("hum", "untested", state="low"),
        *(said("hum", "shap", batch=c.batch, status="proposed") for c in confirmed[:4]),
    ]
    # Beta posteriors with a prior of four claims: 0.7 for people, and 0.4 for mining.
    assert credibility(table(chain()), claims) == pytest.approx(
        {"lab": 0.7, "right": 4.55 / 5.75, "wrong": 2.8 / 5.75, "untested": 0.7, "shap": 0.2},
        abs=0.001,
    )
