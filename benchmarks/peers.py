"""Other ways to rank causes, with stock settings. Each gives a list of names for each defect."""

import warnings

import numpy as np
import pandas as pd

from lotcause.schema.batches import DEFECT_STATES
from lotcause.schema.ontology import UNEXPLAINED


def defects_of(history):
    for quality in history.plant.qualities:
        states = history.results(quality)["state"]
        yield quality, states, states.index[states.isin(DEFECT_STATES)]


def within_conditions(history, names):
    """Robust z-scores. A category counts as far out as a normal value that is as rare."""
    values = history.values
    classes = [values[kind] for kind in history.plant.conditions] or np.zeros(len(values))
    numbers = values[names].select_dtypes("number")
    offsets = numbers - numbers.groupby(classes).transform("median")
    spread = 1.4826 * offsets.abs().groupby(classes).transform("median")
    scores = offsets / spread.where(spread > 0, offsets.std(), axis="columns")
    for name in values[names].columns.difference(numbers.columns):
        share = values[name].map(values[name].value_counts(normalize=True))
        scores[name] = np.sqrt(-2 * np.log(share.astype(float)))
    return scores.fillna(0)


def z_score(history):
    sizes = within_conditions(history, list(history.plant.parameters)).abs()
    return {
        (batch, quality.name): sizes.loc[batch].nlargest(10).index.tolist()
        for quality, _, batches in defects_of(history)
        for batch in batches
    }


def forest_shap(history):
    """For each quality, a 100-tree forest on Borderline-SMOTE rows, and shap's TreeExplainer."""
    import shap
    from imblearn.over_sampling import BorderlineSMOTE
    from sklearn.ensemble import RandomForestClassifier

    table = history.values[list(history.plant.parameters)]
    table = table.apply(
        lambda column: column if column.dtype.kind == "f" else pd.factorize(column)[0]
    )
    table, rankings = table.fillna(table.median()), {}
    for quality, states, _ in defects_of(history):
        states = states[states.map(states.value_counts()) > BorderlineSMOTE().k_neighbors]
        defects = states[states.isin(DEFECT_STATES)]
        if defects.empty:
            continue
        balanced = BorderlineSMOTE(random_state=0).fit_resample(table.loc[states.index], states)
        forest = RandomForestClassifier(random_state=0, n_jobs=-1).fit(*balanced)
        values = shap.TreeExplainer(forest).shap_values(table.loc[defects.index])
        for row, (batch, state) in zip(values, defects.items(), strict=True):
            pushes = row[:, list(forest.classes_).index(state)]
            rankings[batch, quality.name] = table.columns[np.argsort(-pushes)[:10]].tolist()
    return rankings


def dowhy_gcm(history, links, defects):
    """`attribute_anomalies` with linear mechanisms, on the links that lotcause learned."""
    import networkx as nx
    from dowhy import gcm

    gcm.config.disable_progress_bars()
    gcm.config.set_default_n_jobs(1)
    gcm.util.general.set_random_seed(0)
    whole, rankings = nx.DiGraph([(link.source, link.target) for link in links]), {}
    for batch, name in defects:
        whole.add_node(name)
        graph = whole.subgraph([name, *nx.ancestors(whole, name)]).copy()
        data = within_conditions(history, list(graph))
        model = gcm.InvertibleStructuralCausalModel(graph)
        for node in graph:
            linear = gcm.AdditiveNoiseModel(gcm.ml.create_linear_regressor())
            model.set_causal_mechanism(
                node, linear if graph.pred[node] else gcm.EmpiricalDistribution()
            )
        with warnings.catch_warnings(action="ignore"):
            gcm.fit(model, data)
            scores = gcm.attribute_anomalies(model, name, data.loc[[batch]])
        ranked = sorted(scores, key=lambda node: -scores[node][0])
        rankings[batch, name] = [UNEXPLAINED if node == name else node for node in ranked]
    return rankings
