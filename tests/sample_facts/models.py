"""For the sample plant: quality models that were kept."""

from lotcause.kg.models import write_models
from lotcause.schema.models import (
    Candidate,
    Compared,
    Effect,
    Factor,
    HeldOut,
    QualityModel,
    Request,
    Score,
)


def add(graph):
    score = Score(0.5, 0.25, 0.125, (0.1, 0.7), (0.2, 0.3), (0.1, 0.2))
    blend = [(Candidate("linear", {"penalty": 0.03}, True, 200), 1.0)]
    model = QualityModel(
        Request("thickness", where={"family": "soft"}),
        "linear",
        blend,
        "uncertain",
        score,
        shuffled_r2=0.75,
        r2_within_products=None,
        auc=None,
        pass_fail=False,
        validation="time order",
        batches=3,
        distinct_settings=3,
        repeats_kept_together=False,
        compared=[Compared("linear", score, 0.9, blend, 4, False)],
        inputs=["speed"],
        screened_out=["Batch"],
        factors=[Factor("speed", "reading", 0.5, (0.25, 0.75), -0.5)],
        effects=[Effect("speed", [10.0, 14.0], [2.0, 1.0])],
        effects_for="",
        held_out=HeldOut(["7", "late"], [2.5, 1.0], [2.0, 1.0]),
        notes=[],
        fingerprint="0",
        revision=1,
    )
    write_models(graph, [model])
