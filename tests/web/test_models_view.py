from lotcause import Project
from tests.learn.plants import columns, shorten_the_search, table_of


def test_the_page_shows_the_kept_model_and_predicts_a_file(visit, tmp_path, write, monkeypatch):
    shorten_the_search(monkeypatch)
    frame = columns(40).assign(y=lambda frame: 3 * frame.x0 + frame.y)
    project = Project(tmp_path / "store")
    project.ingest(write("batches.csv", frame.to_csv(index_label="batch")), table_of(frame).plant)
    visitor = visit(tmp_path / "store")
    assert "No model is kept yet" in visitor.get("/models").text
    project.model(budget=5)
    assert "What the model leans on" in visitor.get("/models", quality="y").text
    assert [each["best"] for each in visitor.get("/api/models").json] == ["linear"]

    new = write("new.csv", "batch,x0,x1,x2,x3\n007,50,0,0,0\n")
    page = visitor.post("/models/predictions", {"quality": "y", "file": new})
    assert "x0 is 50, and the data has" in page.text
    assert "2,007,y," in visitor.get("/models/predictions", **page.request.args, csv=1).text
