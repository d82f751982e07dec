from lotcause import Project


def test_looking_freezes_nothing_and_the_button_does(visit, own_store):
    visitor, project = visit(own_store), Project(own_store)
    assert "not frozen" in visitor.get("/charts", kind="ewma", baseline=30).text
    assert project.frozen_limits() == []
    assert "frozen on" in visitor.post("/charts?kind=ewma&baseline=30").text
    assert (
        visitor.get("/api/chart").json == project.chart(project.frozen_limits()[0].column).record()
    )


def test_capability_and_gauge_pages_show_what_the_commands_give(visit, kiln):
    visitor, project = visit(kiln.store), Project(kiln.store)
    column = project.plant().qualities[0].name
    study = project.capability(column)
    assert f"{study.whole.ppk.value:.2f}" in visitor.get("/charts/capability").text
    assert visitor.get("/api/capability", column=column).json == study.record()
    assert visitor.get("/api/capability").json == list(project.capability_table())
    refused = visitor.get("/charts/gauge", column=column, reference=column)
    assert (refused.status_code, "its own reference" in refused.text) == (400, True)
