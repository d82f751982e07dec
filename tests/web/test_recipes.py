import numpy as np

from lotcause import Project
from tests.test_recipes import bake


def test_a_recipe_is_found_adopted_and_withdrawn(visit, tmp_path):
    bake(Project(tmp_path / "store"), tmp_path, 0, np.random.default_rng(0).uniform(160, 240, 200))
    visitor = visit(tmp_path / "store")
    found = visitor.post("/recipes/search", {"target.colour": "53..57"})
    assert "Recipe 1 has a chance" in found.text and "<b>chance" not in found.text
    job = found.request.args["job"]
    assert "heat (°C)_low" in visitor.get("/recipes", job=job, format="csv").text
    adopted = visitor.post(f"/recipes?job={job}", {"number": "1", "name": "<dark>"})
    assert "Recipe &lt;dark&gt;" in adopted.text and "too early to judge" in adopted.text
    assert visitor.get("/api/recipes").json[0]["recipe"] == "<dark>"
    visitor.post("/recipes/withdraw", {"name": "<dark>"})
    assert visitor.get("/api/recipes").json == []
