"""Who may ask, under which host name and from which site."""

import hmac
import ipaddress
import re
import secrets
import socket
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from flask import Flask, Response, abort, g, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from lotcause.errors import InputError
from lotcause.schema.names import quoted
from lotcause.web import LOOPBACK
from lotcause.web.answers import for_a_tool

SHORTEST_TOKEN = 16  # too long to guess, so wrong tries need no counting
_MAKE_A_TOKEN = 'Make one with: python -c "import secrets; print(secrets.token_urlsafe())"'
_OPEN_TO_ALL = ("sign_in", "static", "shared")
_READING = ("GET", "HEAD", "OPTIONS")
_HEADERS = {
    "Content-Security-Policy": (
        # Plotly writes its styles inline. Scripts get no such leave.
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
        "img-src 'self' data: blob:; connect-src 'self'; "
        "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "private, no-cache",
}


@dataclass(frozen=True)
class Access:
    """Where the app listens, the other names that it answers to, and the token that it asks for."""

    host: str = LOOPBACK
    names: tuple[str, ...] = ()
    token: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.token is None and (self.names or not is_loopback(self.host)):
            raise InputError(
                f"Others could reach the app at {quoted((*self.names, self.host)[0])}, "
                f"so it needs a token: set LOTCAUSE_TOKEN.\n{_MAKE_A_TOKEN}"
            )
        if self.token is not None and not re.fullmatch(f"[!-~]{{{SHORTEST_TOKEN},}}", self.token):
            raise InputError(
                f"The token needs {SHORTEST_TOKEN} or more ASCII characters, with no space.\n"
                + _MAKE_A_TOKEN
            )

    def answers_to(self, name: str) -> bool:
        """A stranger's name may point here (DNS rebinding). A bare address is no stranger's."""
        if is_loopback(name) or name in map(str.lower, self.names):
            return True
        own = (self.host.lower(), socket.gethostname().lower())
        return not is_loopback(self.host) and (name in own or _address(name) is not None)

    def accepts(self, given: str | None) -> bool:
        return self.token is not None and _same(given, self.token)


def is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name.lower() == "localhost"


def guard(app: Flask, access: Access) -> None:
    """Check every request to `app`, and give it a sign-in."""
    form_key = secrets.token_urlsafe()
    app.config.update(SECRET_KEY=secrets.token_bytes(), SESSION_COOKIE_SAMESITE="Lax")
    app.jinja_env.globals.update(form_key=form_key)

    @app.before_request
    def admit() -> ResponseReturnValue | None:
        _check_host(access)
        _check_site()
        given = request.authorization
        g.admitted = bool(
            access.token is None
            or session.get("signed_in")
            or (given and access.accepts(given.token or given.get("password")))
        )
        if not g.admitted and request.endpoint not in _OPEN_TO_ALL:
            if for_a_tool():
                ask = WWWAuthenticate("bearer")
                raise Unauthorized("Send the token as `Authorization: Bearer TOKEN`.", None, ask)
            return redirect(url_for("sign_in", next=request.full_path.removesuffix("?")), 303)
        if not g.admitted:
            request.max_content_length = 10_000
        if request.method not in _READING and not _same(request.form.get("form_key"), form_key):
            abort(403, "This form is from before the app was restarted. Reload it, and try again.")
        return None

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.route("/sign-in", methods=["GET", "POST"])
    def sign_in() -> ResponseReturnValue:
        if g.admitted or access.accepts(request.form.get("token", "").strip()):
            session["signed_in"] = access.token is not None
            return redirect(local_address(request.args.get("next")), 303)
        wrong = request.method == "POST"
        return render_template("sign_in.html", wrong=wrong), 403 if wrong else 200

    @app.post("/sign-out")
    def sign_out() -> ResponseReturnValue:
        session.clear()
        return redirect(url_for("sign_in"), 303)


def local_address(given: str | None) -> str:
    """`given` if it is a path in this app, and else the first page."""
    return given if given and re.fullmatch(r"/(?![/\\])[^\x00-\x20\x7f]*", given) else "/"


def _check_host(access: Access) -> None:
    name = re.sub(r":\d*$", "", request.headers.get("Host", "")).strip("[]").lower()
    if not access.answers_to(name):
        abort(400, f"The app does not answer to the name {quoted(name)}. See `--allow-host`.")


def _check_site() -> None:
    """Another site may link to a page, and do no more. Another port counts as another site."""
    site, origin = request.headers.get("Sec-Fetch-Site"), request.origin
    foreign = site not in ("same-origin", "none") if site else origin and not _is_own(origin)
    link = request.method == "GET" and request.headers.get("Sec-Fetch-Mode") == "navigate"
    if foreign and not link:
        abort(403, "This request came from another site, and was refused.")


def _is_own(origin: str) -> bool:
    try:
        return urlsplit(origin).netloc == request.host
    except ValueError:
        return False


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _same(given: str | None, secret: str) -> bool:
    return hmac.compare_digest((given or "").encode(errors="replace"), secret.encode())
