import pytest

from lotcause.errors import InputError
from lotcause.project.pages import write_page
from lotcause.report.figures import Figure, axis, level, named_axis
from lotcause.report.page import Headline, Note, Section
from lotcause.schema.rows import Rows
from tests.browser import show

NAME = "</script><b>温度</b>&lt;%{x}"


def test_names_stay_text_in_the_page_and_its_figures(page, tmp_path):
    trace = {"type": "bar", "x": [0], "y": [2], "name": NAME, "showlegend": True}
    layout = {"xaxis": named_axis([NAME]), "yaxis": axis(NAME), "shapes": [level(1, NAME)]}
    parts = [Headline(NAME, NAME)], NAME, Note(NAME), Rows([NAME], [[NAME]])
    section = Section.of(NAME, *parts, Figure(NAME, [trace], layout))
    write_page(tmp_path / "page.html", NAME, [section])
    show(page, tmp_path / "page.html")
    assert page.locator("h1, h2, dt, dd, p, th, td").all_inner_texts() == [NAME] * 8
    assert page.locator("svg text").all_text_contents().count(NAME) == 4
    assert page.get_by_role("img", name=NAME).count() == 1
    assert page.locator("a[href]").count() == 0


def test_batches_are_links_only_where_there_is_somewhere_to_go():
    section = Section.of("Defects", Rows(["batch", "value"], [["007", 1.5]]))
    assert '<a href="/batch/007">007</a>' in section.render(lambda batch: f"/batch/{batch}")
    assert "<a " not in section.render()


def test_a_long_table_says_that_it_is_cut():
    section = Section.of("", Rows(["n"], [[n] for n in range(5_000)]))
    assert "the first 200 of 5,000 rows" in section.render()


def test_a_page_cannot_overwrite_a_data_file(write):
    data = write("batches.csv", "batch\n1\n")
    with pytest.raises(InputError, match=r"should end in \.html"):
        write_page(data, "", [])
    assert data.read_text() == "batch\n1\n"
