import subprocess

from tests.docs.pages import examples


def test_the_worked_example_prints_what_it_shows(new_user):
    for _, language, code in examples("rules.md", "sh", "text"):
        if language == "sh":
            printed = subprocess.check_output(["sh", "-ec", code], encoding="utf-8").splitlines()
        else:
            assert set(code.splitlines()) <= set(printed)
