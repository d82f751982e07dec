from lotcause.simulate.operators import gearbox


def test_rules_are_learned_from_an_upload_and_then_advise(visit, tmp_path):
    log = gearbox(2, 6_000)[["seconds", "gear", "rpm"]].rename(columns={"rpm": "<b>rpm"})
    log.to_csv(tmp_path / "drive.csv", index=False)
    visitor = visit(tmp_path / "plant.graph")
    assert "Learn from a log" in visitor.get("/rules").text

    page = visitor.post("/rules", {"log": tmp_path / "drive.csv", "setting": "gear"}).text
    assert "Raise gear when &lt;b&gt;rpm is above" in page

    state = {"state.<b>rpm": 3_300, "state.gear": 2}
    assert "Raise gear by about 1" in visitor.get("/rules", **state).text
    assert visitor.get("/api/advice", **state).json[0]["action"] == "raise"
    assert visitor.get("/api/rules").json[0]["setting"] == "gear"
