"""Listens for requests, and keeps the app's memory warm."""

import errno
import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import waitress
from flask import Flask

from lotcause.errors import InputError, StoreError
from lotcause.web.app import NAVIGATION, create_app
from lotcause.web.security import Access

_THREADS = 8
_LOOK_SECONDS = 2.0


@dataclass(frozen=True)
class Server:
    url: str
    _waitress: Any

    def run(self) -> None:
        """Answer until the process is interrupted."""
        self._waitress.run()


@contextmanager
def listening(store: str, access: Access, port: int, max_upload: int) -> Iterator[Server]:
    """A server that has its port. Leaving the block ends its jobs."""
    app = create_app(store, access, max_upload=max_upload)
    app.extensions["project"].contents()  # a store that cannot be read is reported now
    with _bind(access.host, port) as listener:
        port = listener.getsockname()[1]
        app.config["SESSION_COOKIE_NAME"] = f"lotcause-{port}"  # cookies do not tell ports apart
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        server = waitress.create_server(
            app,
            sockets=[listener],
            threads=_THREADS,
            ident="lotcause",
            # Up to here the app explains its limit. Beyond, the upload is not even received.
            max_request_body_size=2 * app.config["MAX_CONTENT_LENGTH"],
        )
        leaving = threading.Event()
        threading.Thread(target=_keep_warm, args=(app, access, leaving), daemon=True).start()
        host = {"0.0.0.0": socket.gethostname(), "::": socket.gethostname()}.get(access.host)
        host = host or (f"[{access.host}]" if ":" in access.host else access.host)
        try:
            yield Server(f"http://{host}:{port}/", server)
        finally:
            leaving.set()
            app.extensions["jobs"].stop()


def _bind(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use, perhaps by another `lotcause serve`. "
                "Choose another with --port; 0 takes any that is free."
            ) from None
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None


def warm(app: Flask, access: Access) -> None:
    """Ask for each page once, so that its first reader does not wait for it to be worked out."""
    client, links = app.test_client(), app.url_map.bind("localhost")
    headers = {"Authorization": f"Bearer {access.token}"}
    for group in NAVIGATION.values():
        for views in group.values():
            client.get(links.build(f"{views.name}.index"), headers=headers)


def _keep_warm(app: Flask, access: Access, leaving: threading.Event) -> None:
    """Whoever writes to the store, this process or another."""
    warmed = None
    while not leaving.is_set():
        with suppress(StoreError):  # the pages say what is wrong
            contents = app.extensions["project"].contents()
            if contents and contents.revision != warmed:
                warmed = contents.revision
                warm(app, access)
        leaving.wait(_LOOK_SECONDS)
