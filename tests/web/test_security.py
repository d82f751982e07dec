import io
import re
import socket

import pytest
from click.testing import CliRunner

from lotcause import InputError, Project
from lotcause.cli import main
from lotcause.web.security import Access
from lotcause.web.uploads import safe_name

TOKEN = "correct-horse-battery"


def addresses(app, method):
    rules = (rule for rule in app.url_map.iter_rules() if method in rule.methods)
    return [re.sub("<[^>]+>", "x", rule.rule) for rule in rules]


@pytest.mark.parametrize(
    ("access", "answered", "refused"),
    [
        (
            Access(),
            ["localhost:8050", "LOCALHOST", "127.0.0.1:1", "[::1]:8050"],
            ["stranger.example", "localhost.stranger.example", "127.0.0.1.example", "192.0.2.7"],
        ),
        (
            Access("0.0.0.0", ("Quality.example",), TOKEN),
            ["192.0.2.7:8050", "quality.example", socket.gethostname()],
            ["stranger.example", "quality.example.stranger.example"],
        ),
    ],
)
def test_only_its_own_host_names_are_answered(visit, kiln, access, answered, refused):
    client = visit(kiln.store, access).client
    for host in (*answered, *refused):
        answer = client.get("/data", headers={"Host": host, "Authorization": f"Bearer {TOKEN}"})
        expected = (200, True) if host in answered else (400, False)
        assert (answer.status_code, "kiln" in answer.text) == expected, host


@pytest.mark.parametrize(
    "asked",
    [{"host": "0.0.0.0"}, {"host": ""}, {"names": ("quality.example",)}, {"token": "short"}],
)
def test_reaching_further_than_loopback_takes_a_good_token(asked):
    with pytest.raises(InputError, match="token"):
        Access(**asked)


def test_without_the_token_nothing_of_the_plant_is_shown(visit, kiln):
    visitor = visit(kiln.store, Access(token=TOKEN))
    for address in addresses(visitor.app, "GET"):
        answer = visitor.get(address)
        assert "kiln" not in answer.text
        if address.startswith("/api/"):
            assert (answer.status_code, answer.www_authenticate.type) == (401, "bearer")
        elif not address.startswith(("/static/", "/shared/")):
            assert answer.request.path == "/sign-in"
    assert {visitor.post(to).request.path for to in addresses(visitor.app, "POST")} == {"/sign-in"}


def test_a_tool_gives_the_token_as_a_bearer_or_as_a_password(visit, kiln):
    client = visit(kiln.store, Access(token=TOKEN)).client
    for given, status in ((TOKEN, 200), (TOKEN[:-1], 401), ("é", 401), ("", 401)):
        bearer = {"headers": {"Authorization": f"Bearer {given}"}}
        for way in (bearer, {"auth": ("anyone", given)}):
            assert client.get("/api/tables", **way).status_code == status


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/graph", "/graph"), ("//stranger.example", "/"), ("/%5Cstranger.example", "/")],
)
def test_signing_in_leads_only_to_its_own_pages(visit, kiln, wanted, reached):
    visitor = visit(kiln.store, Access(token=TOKEN))
    assert visitor.post("/sign-in", {"token": "a wrong one"}).status_code == 403
    [signed_in] = visitor.post(f"/sign-in?next={wanted}", {"token": TOKEN}).history
    assert signed_in.location == reached
    assert re.search("HttpOnly.*SameSite=Lax", signed_in.headers["Set-Cookie"])
    assert visitor.post("/sign-out").request.path == visitor.get("/").request.path == "/sign-in"


def test_no_form_is_taken_from_another_site_or_without_its_key(visit, own_store):
    visitor = visit(own_store)
    key = {"form_key": visitor.app.jinja_env.globals["form_key"]}
    for address in addresses(visitor.app, "POST"):
        for fields, headers in (
            ({}, {}),
            (key, {"Origin": "http://stranger.example"}),
            (key, {"Origin": "http://localhost:1"}),
            (key, {"Origin": "null"}),
            (key, {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Mode": "navigate"}),
        ):
            assert visitor.client.post(address, data=fields, headers=headers).status_code == 403


def test_another_site_may_link_to_a_page_but_not_fetch_it(visit, kiln):
    client = visit(kiln.store).client
    for mode, status in (("navigate", 200), ("no-cors", 403)):
        headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": mode}
        answer = client.get("/data", headers=headers)
        assert answer.status_code == status
        assert "default-src 'none'; script-src 'self';" in answer.headers["Content-Security-Policy"]


def test_an_upload_past_the_limit_is_refused(visit, tmp_path):
    large = (io.BytesIO(bytes(2**20 + 1)), "large.csv")
    answer = visit(tmp_path / "store", max_upload=1).post("/data", {"files": large})
    assert (answer.status_code, "may hold 1 MB" in answer.text) == (413, True)


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("批次 3月.csv", "批次 3月.csv"),
        ("../../lab.csv", "lab.csv"),
        ("C:\\exports\\lab.csv", "lab.csv"),
        ("..", "upload"),
        ("a\0b\n.csv", "a_b_.csv"),
        ("NUL.csv", "_NUL.csv"),
        ("批" * 300 + ".csv", "批" * 65 + ".csv"),
    ],
)
def test_a_file_keeps_as_much_of_its_name_as_is_safe(given, kept):
    assert safe_name(given) == kept


def test_a_fault_shows_no_traceback(visit, kiln, monkeypatch):
    monkeypatch.setattr(Project, "process_map", lambda _: {}["a detail"])
    visitor = visit(kiln.store)
    visitor.app.testing = False
    for answer in map(visitor.get, ("/graph", "/api/graph")):
        assert (answer.status_code, "a fault in lotcause" in answer.text) == (500, True)
        assert not re.search("Traceback|a detail", answer.text)


def test_a_port_in_use_is_said_to_be(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        result = CliRunner().invoke(main, ["serve", "--port", port, "--store", tmp_path / "store"])
    assert (result.exit_code, f"Port {port} is in use" in result.output) == (1, True)
