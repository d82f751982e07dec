"""Listens for requests, and keeps the app's memory warm."""

import errno
import logging
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile

import waitress
from flask import Flask

from lotcause.errors import InputError, StoreError
from lotcause.project.base import log
from lotcause.web.answers import NOTES
from lotcause.web.app import create_app, first_pages
from lotcause.web.security import Access

_THREADS = 8
_EVERY_ADDRESS = ("", "0.0.0.0", "::")
_LOOK_SECONDS = 2.0


@contextmanager
def listening(
    store: str, access: Access, port: int, max_upload: int
) -> Iterator[tuple[str, Callable[[], None]]]:
    """The app's address, and what answers there until it is interrupted. Leaving ends its jobs."""
    app = create_app(store, access, max_upload=max_upload)
    app.extensions["project"].contents()  # a store that cannot be read is reported now
    with _bind(access.host, port) as listener:
        port = listener.getsockname()[1]
        app.config["SESSION_COOKIE_NAME"] = f"lotcause-{port}"  # cookies do not tell ports apart
        log.handlers = [NOTES]  # a warning is for whoever asked, and the terminal for faults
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
        threading.Thread(target=_keep_warm, args=(app, access, leaving)).start()
        host = socket.gethostname() if access.host in _EVERY_ADDRESS else access.host
        host = f"[{host}]" if ":" in host else host
        try:
            yield f"http://{host}:{port}/", server.run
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


def _keep_warm(app: Flask, access: Access, leaving: threading.Event) -> None:
    """After a write by any process, ask for each page, so that its first reader need not wait."""
    client, warmed = app.test_client(), None
    while not leaving.is_set():
        with suppress(StoreError):  # the pages say what is wrong
            contents = app.extensions["project"].contents()
            if contents and contents.revision != warmed:
                for page in takewhile(lambda _: not leaving.is_set(), first_pages(app).values()):
                    client.get(page, headers={"Authorization": f"Bearer {access.token}"})
                warmed = contents.revision
        leaving.wait(_LOOK_SECONDS)
