"""Serves the page to one browser on this computer, and carries its messages over a WebSocket."""

import base64
import errno
import hashlib
import json
import logging
import os
import secrets
import sys
import threading
import time
import webbrowser
from contextlib import suppress
from http import HTTPStatus
from urllib.parse import parse_qs, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response
from websockets.sync.server import ServerConnection, serve

from netdsl.errors import NetError
from netdsl.limits import MODEL_BYTES
from netdsl.live.bundle import module
from netdsl.live.page import Page

HOST = "127.0.0.1"
_POLL = 700  # milliseconds between looks at the file, while nothing plays
_DISPLACED = 4000  # the code with which a tab is closed when another takes over; see browser.js
_DOCUMENT = (
    '<!doctype html><html><meta charset="utf-8"><title>netdsl</title><link rel="icon" href="data:,">'
    '<meta name="viewport" content="width=device-width, initial-scale=1">'
    '<body style="margin:0"><div id="netdsl" style="height:100vh"></div><script type="module">{}</script>'
)

_log = logging.getLogger("netdsl.live")
_quiet = logging.Logger("netdsl.live.sockets", logging.CRITICAL)  # browsers open sockets that they never use


class Server:
    """It listens from the moment that it is made. The tab that was opened last has the page."""

    def __init__(self, page: Page, port: int = 0) -> None:
        self._page, self._token, self._script = page, secrets.token_urlsafe(24), module("browser.js")
        self._lock = threading.Lock()
        self._tab: ServerConnection | None = None
        try:
            self._server = serve(
                self._talk,
                HOST,
                port,
                process_request=self._answer,
                compression=None,
                max_size=8 * MODEL_BYTES.most,  # so that too long a text gets a message, and no broken line
                server_header=None,
                logger=_quiet,
            )
        except OSError as error:
            causes = {errno.EADDRINUSE: "address already in use", errno.EACCES: "permission denied"}
            cause = causes.get(error.errno or 0) or os.strerror(error.errno or 0).lower()
            fix = "give another with --port, or leave that out for a free one"
            raise NetError(f"cannot listen on port {port}: {cause}", fix=fix) from None
        self._host = f"{HOST}:{self._server.socket.getsockname()[1]}"
        self.address = f"http://{self._host}/?token={self._token}"

    def run(self) -> None:
        self._server.serve_forever()

    def stop(self) -> None:
        self._server.shutdown()

    def _is_allowed(self, request: Request) -> bool:
        token = parse_qs(request.path.partition("?")[2]).get("token", [""])[0]
        return (
            secrets.compare_digest(token.encode(errors="replace"), self._token.encode())
            and request.headers.get_all("Host") == [self._host]
            and request.headers.get_all("Origin") in ([], [f"http://{self._host}"])
        )

    def _answer(self, connection: ServerConnection, request: Request) -> Response | None:
        """None lets the request become a WebSocket."""
        if not self._is_allowed(request):
            return connection.respond(HTTPStatus.FORBIDDEN, "Open the address that `netdsl live` printed.\n")
        if urlsplit(request.path).path != "/":
            return connection.respond(HTTPStatus.NOT_FOUND, "There is only one page here.\n")
        if "Upgrade" in request.headers:
            return None
        response = connection.respond(HTTPStatus.OK, _DOCUMENT.format(self._script))
        digest = base64.b64encode(hashlib.sha256(self._script.encode()).digest()).decode()
        del response.headers["Content-Type"]
        response.headers.update(
            {
                "Content-Type": "text/html; charset=utf-8",
                "Cache-Control": "no-store",
                "Referrer-Policy": "same-origin",
                "Content-Security-Policy": f"default-src 'none'; script-src 'sha256-{digest}'; "
                f"img-src data:; style-src 'unsafe-inline'; connect-src ws://{self._host}; "
                "frame-ancestors 'none'",
            }
        )
        return response

    def _talk(self, tab: ServerConnection) -> None:
        with self._lock:
            earlier, self._tab = self._tab, tab
        if earlier:
            threading.Thread(target=earlier.close, args=[_DISPLACED], daemon=True).start()
        with suppress(ConnectionClosed):
            for message in tab:
                with self._lock:
                    if tab is not self._tab:
                        continue
                    try:
                        frame = self._page.handle(json.loads(message))
                    except Exception:
                        _log.exception("netdsl has a fault here; please report it")
                        frame = self._page.failed()
                tab.send(json.dumps({"again": _POLL} | frame))


def serve_until_interrupted(page: Page, port: int = 0, opens_browser: bool = True) -> None:
    """Prints the address first, and last any text that was not saved."""
    server = Server(page, port)
    with suppress(KeyboardInterrupt):
        print(server.address, flush=True)
        print("The page runs until you press Ctrl-C.", file=sys.stderr)
        if opens_browser:  # some browsers return only when they are closed
            threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        serving = threading.Thread(target=server.run, daemon=True)
        serving.start()
        while serving.is_alive():  # on Windows, a wait for a socket would not hear Ctrl-C
            time.sleep(0.2)
    for document in page.documents.all.values():
        if document.is_changed:
            print(f"\nThis text of {document.name} was not saved:\n\n{document.text}", file=sys.stderr)
    server.stop()
