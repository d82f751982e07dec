import pytest

from lotcause.errors import InputError
from lotcause.project.watching import webhook
from lotcause.project.watching.webhook import UndeliveredError, Webhook
from lotcause.schema.alerts import Alert
from tests.neo4j_server import free_port

ALERT = Alert("a1", "drift", "EWMA beyond its limit", "<!channel> ran high")


def send(url):
    Webhook(url).send(ALERT, "oven", lambda _: False)


def test_it_is_tried_again_with_the_same_key(hook, monkeypatch):
    monkeypatch.setattr(webhook, "TIMEOUT_SECONDS", 0.5)
    hook.answers += [503, None]
    send(hook.url.replace("//", "//me:p%40ss@"))
    assert [headers["Idempotency-Key"] for _, headers, _ in hook.got] == ["a1"] * 3
    _, headers, body = hook.got[-1]
    assert headers["Authorization"] == "Basic bWU6cEBzcw=="
    assert body == ALERT.record() | {"plant": "oven", "text": "&lt;!channel&gt; ran high"}


@pytest.mark.parametrize(("status", "tries"), [(307, 1), (302, 1), (400, 1), (429, 3), (500, 3)])
def test_no_redirect_is_followed_and_a_refusal_is_not_hammered(hook, status, tries):
    hook.answers += [status] * 9
    with pytest.raises(UndeliveredError, match=f"^it answered {status}"):
        send(hook.url)
    assert [path for path, _, _ in hook.got] == ["/s3cret"] * tries


def test_no_message_has_the_url(hook):
    with pytest.raises(UndeliveredError, match=r"^it could not be reached$"):
        send(f"http://127.0.0.1:{free_port()}/s3cret")
    for url in ("file:///s3cret", "s3cret", "http://x:s3cret/", "http://x/s3cret\r\nA: b"):
        with pytest.raises(InputError) as refusal:
            Webhook(url)
        assert "s3cret" not in str(refusal.value)
