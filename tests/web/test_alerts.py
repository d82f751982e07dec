from tests import sample_plant


def test_alerts_are_shown_selected_and_served(visit, tmp_path):
    sample_plant.build(tmp_path / "store", tmp_path)
    visitor = visit(tmp_path / "store")
    page = visitor.get("/alerts").text
    assert "It is &lt;b&gt;thick" in page and "thickness around batch 7" in page
    assert "There are none" in visitor.get("/alerts", since="2026-03-02").text
    assert [alert["cause"] for alert in visitor.get("/api/alerts").json] == ["speed"]
    assert "'=It is" in visitor.get("/api/alerts", format="csv").text
