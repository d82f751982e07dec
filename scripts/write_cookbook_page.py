"""Puts the web app's questions into docs/cookbook.md: `python scripts/write_cookbook_page.py`."""

from itertools import groupby
from pathlib import Path

from lotcause.web.cookbook import questions

PAGE = Path(__file__).resolve().parent.parent / "docs" / "cookbook.md"
START = "<!-- From src/lotcause/web/cookbook.toml, by scripts/write_cookbook_page.py. -->"
END = "<!-- End of the generated part. -->"


def page():
    written = PAGE.read_text(encoding="utf-8")
    parts = [written.partition(START)[0] + START]
    for topic, chapter in groupby(questions().values(), lambda question: question.topic):
        parts.append(f"## {topic}")
        for question in chapter:
            given = "".join(f" --param {k}={v}" for k, v in question.parameters.items())
            example = f"//{given}\n" if given else ""
            code = f"```cypher\n{example}{question.cypher}```"
            parts += filter(None, (f"### {question.title}", question.remark, code))
    return "\n\n".join([*parts, END + written.partition(END)[2]])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
