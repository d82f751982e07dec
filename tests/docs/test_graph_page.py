from scripts import write_graph_page


def test_the_reference_page_is_current():
    written = write_graph_page.PAGE.read_text(encoding="utf-8")
    assert written == write_graph_page.page(), "run: python scripts/write_graph_page.py"
