"""Quality models, to and from the graph."""

from collections.abc import Sequence

import pandas as pd
from pydantic import TypeAdapter, ValidationError

from lotcause.errors import StoreError
from lotcause.kg.frames import ENDS
from lotcause.kg.store import Snapshot, Transaction
from lotcause.schema.models import QualityModel
from lotcause.schema.names import quoted
from lotcause.schema.ontology.models import PREDICTS, QUALITY_MODEL, WEIGHS

_JSON = TypeAdapter(QualityModel)


def read_models(graph: Snapshot) -> dict[str, QualityModel]:
    """By quality. A model whose quality has left the plant is passed over."""
    nodes = graph.nodes(QUALITY_MODEL)
    descriptions, models = nodes.set_index("quality")["description"], {}
    for quality in graph.edges(PREDICTS)["source"]:
        try:
            models[quality] = _JSON.validate_json(descriptions[quality])
        except ValidationError:
            raise StoreError(
                f"The model of {quoted(quality)} cannot be read. Run `lotcause model` again."
            ) from None
    return models


def write_models(graph: Transaction, models: Sequence[QualityModel]) -> None:
    """Each takes the place of its quality's last model."""
    nodes = [
        (
            *(model.quality, model.best, model.verdict),
            *(model.score.r2, model.score.mae, model.score.mse),
            *(model.revision, _JSON.dump_json(model).decode()),
        )
        for model in models
    ]
    columns = [declared.name for declared in QUALITY_MODEL.properties]
    graph.put_nodes(QUALITY_MODEL, pd.DataFrame(nodes, columns=columns))
    qualities = [model.quality for model in models]
    factors = [(m.quality, f.name, f.importance) for m in models for f in m.factors]
    for edge_type, edges in (
        (PREDICTS, pd.DataFrame(dict.fromkeys(ENDS, qualities))),
        (WEIGHS, pd.DataFrame(factors, columns=[*ENDS, "importance"])),
    ):
        # A condition is no Parameter, and the plant may have changed during the search.
        known = edges["target"].isin(graph.nodes(edge_type.target)["name"])
        graph.replace_edges(edge_type, edges[known], qualities)
