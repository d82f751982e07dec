"""Posts alerts to a URL. The URL may hold a secret, so no message ever has a part of it."""

import base64
import html
import json
import ssl
from collections.abc import Callable
from http.client import HTTPException
from urllib import request
from urllib.parse import unquote, urlsplit

from lotcause import __version__
from lotcause.errors import InputError
from lotcause.schema.alerts import Alert

TIMEOUT_SECONDS = 10.0
RETRY_PAUSES = (0.5, 1.0, 2.0, 4.0)
_TRY_LATER = (408, 425, 429)


class UndeliveredError(Exception):
    def __init__(self, reason: str, *, is_down: bool) -> None:
        super().__init__(reason)
        self.is_down = is_down
        """Otherwise it answered, and refused this alert."""


class Webhook:
    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url := url.strip())
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not (usable and url.isascii() and url.isprintable() and " " not in url):
            raise InputError("The webhook should be a URL like https://example.com/hook.")
        login, _, host = parts.netloc.rpartition("@")
        self._url = parts._replace(netloc=host).geturl()
        self._headers = {
            "Content-Type": "application/json",
            "User-Agent": f"lotcause/{__version__}",
        }
        if login:
            token = base64.b64encode(unquote(login).encode()).decode()
            self._headers["Authorization"] = f"Basic {token}"
        # With no handler for redirects, none is followed.
        self._opener = request.OpenerDirector()
        for handler in (request.ProxyHandler, request.HTTPHandler, request.HTTPSHandler):
            self._opener.add_handler(handler())

    def send(
        self, alert: Alert, plant: str | None, stopped_within: Callable[[float], bool]
    ) -> None:
        """Try a few times while it is down. `stopped_within` waits, and says whether to give up."""
        # Chat services show `text`, and would take <...> in a batch's name for a command.
        text = html.escape(alert.message, quote=False)
        body = json.dumps({**alert.record(), "plant": plant, "text": text}).encode()
        for pause in (*RETRY_PAUSES, None):
            try:
                return self._post(body, alert.id)
            except UndeliveredError as error:
                if not error.is_down or pause is None or stopped_within(pause):
                    raise
        return None

    def _post(self, body: bytes, key: str) -> None:
        posting = request.Request(self._url, body, {**self._headers, "Idempotency-Key": key})
        try:
            with self._opener.open(posting, timeout=TIMEOUT_SECONDS) as answer:
                status = answer.status
        except (OSError, HTTPException, ValueError) as error:
            raise UndeliveredError(_why(getattr(error, "reason", error)), is_down=True) from None
        if status >= 300:
            moved = ", and redirects are not followed" if status < 400 else ""
            is_down = status >= 500 or status in _TRY_LATER
            raise UndeliveredError(f"it answered {status}{moved}", is_down=is_down)


def _why(error: object) -> str:
    if isinstance(error, TimeoutError):
        return f"it gave no answer in {TIMEOUT_SECONDS:g} s"
    if isinstance(error, ssl.SSLCertVerificationError):
        return "this machine does not trust its certificate"
    return "it could not be reached"
