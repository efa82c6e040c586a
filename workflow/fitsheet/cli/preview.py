"""Serve the latest pages, and the rest of reports/, to this machine alone. The pages reload themselves."""

import json
import threading
from collections.abc import Callable, Mapping
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import unquote, urlsplit

from fitsheet.errors import InputError
from fitsheet.publish.manifest import REPORTS
from fitsheet.resources import TEMPLATES

USUAL_PORT = 8350
_WAITING = (
    '<!doctype html><html lang="en"><meta charset="utf-8"><title>fitsheet</title><body><main><h1>Not '
    "built yet</h1></main></body></html>"
)


class Preview:
    def __init__(self, port: int) -> None:
        self.error: str | None = None
        self.version = 0
        self.pages: Mapping[str, str] = {}
        self.index: Callable[[str], str] = lambda folder: _WAITING
        self.changed = threading.Condition()
        handler = partial(_Handler, self, directory=str(REPORTS.resolve()))
        try:
            self.server = ThreadingHTTPServer(("127.0.0.1", port or USUAL_PORT), handler)
        except (OSError, OverflowError) as error:
            if port:
                raise InputError(
                    f"Cannot serve on port {port} ({error}). Choose another with --port."
                ) from None
            self.server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
        self.address = f"http://127.0.0.1:{self.server.server_port}/"
        threading.Thread(target=self.server.serve_forever, args=(0.1,), daemon=True).start()

    def show(self, error: str | None, pages: Mapping[str, str] | None = None) -> None:
        with self.changed:
            if pages not in (None, self.pages) or error != self.error:
                self.error, self.pages, self.version = error, pages or self.pages, self.version + 1
                self.changed.notify_all()

    def close(self) -> None:
        self.server.shutdown()


class _Handler(SimpleHTTPRequestHandler):
    def __init__(self, preview: Preview, *arguments: Any, directory: str) -> None:
        self.preview = preview
        super().__init__(*arguments, directory=directory)

    def parse_request(self) -> bool:
        # The keys are served too, so a web site must not reach them through a name of its own for this
        # address.
        if not super().parse_request():
            return False
        if self.headers.get("Host", "").partition(":")[0] in ("127.0.0.1", "localhost"):
            return True
        self.send_error(HTTPStatus.FORBIDDEN)
        return False

    def do_GET(self) -> None:
        url, preview = urlsplit(self.path), self.preview
        if url.path == "/":
            self.send_response(HTTPStatus.FOUND)
            self.send_header("Location", "/public/index.html")
            self.end_headers()
        elif url.path == "/changes":
            with preview.changed:
                preview.changed.wait_for(lambda: str(preview.version) != url.query, timeout=25)
            self._send(str(preview.version), "text/plain")
        elif url.path.endswith(".html") or url.path in ("/public/", "/private/"):
            page = f"{url.path}index.html" if url.path.endswith("/") else url.path
            self._send(self._page(page), "text/html")
        else:
            super().do_GET()

    def _page(self, path: str) -> str:
        state = json.dumps({"version": self.preview.version, "error": self.preview.error}).replace(
            "<", "\\u003c"
        )
        folder, _, name = unquote(path).strip("/").partition("/")
        is_index = name == "index.html" and folder in ("public", "private")
        page = (
            self.preview.index(folder) if is_index else self.preview.pages.get(f"{folder}/{name}", _WAITING)
        )
        script = f"<script>const build = {state};\n{(TEMPLATES / 'watch.js').read_text('utf-8')}</script>"
        return page.replace("default-src 'none';", "default-src 'none'; connect-src 'self';", 1) + script

    def _send(self, text: str, media_type: str) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(content := text.encode())))

        self.end_headers()
        self.wfile.write(content)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def handle(self) -> None:
        try:
            super().handle()
        except ConnectionError:
            self.close_connection = True

    def log_message(self, format: str, *arguments: Any) -> None:
        """Requests are not worth a line each."""
