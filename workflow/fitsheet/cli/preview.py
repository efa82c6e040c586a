"""Serve the latest pages, and what is current in reports/, to this machine alone."""

import json
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from fitsheet import files
from fitsheet.errors import InputError
from fitsheet.publish.manifest import MANIFEST, REPORTS
from fitsheet.resources import TEMPLATES

USUAL_PORT = 8350
_NOTICE = (
    '<!doctype html><html lang="en"><meta charset="utf-8"><title>fitsheet</title>'
    '<body style="font-family:sans-serif"><main><h1>{}</h1><p>{}</p></main></body></html>'
)
_WAITING = _NOTICE.format("Not up to date yet", "This opens by itself once it has been built.")
_LEFT_OUT = _NOTICE.format(
    "Not up to date", "Watching builds no class sets or banks. Run <code>fitsheet build</code>."
)


@dataclass(frozen=True)
class State:
    pages: Mapping[str, str] = field(default_factory=dict)
    index: Callable[[str], str] = lambda folder: _WAITING
    # Paths in reports/: all that the config produces, those that watching builds, and those that are current.
    planned: Collection[str] = ()
    watched: Collection[str] = ()
    current: Collection[str] = ()
    error: str | None = None
    warnings: Sequence[str] = ()
    # Whether a save has yet to reach these, and whether it has taken long enough to say so.
    is_behind: bool = False
    is_busy: bool = False
    version: int = 0

    @property
    def is_published(self) -> bool:
        return {*self.watched} <= {*self.current}

    def page(self, path: str) -> str | None:
        """None where the file in reports/ is the answer."""
        folder, _, name = path.partition("/")
        if name in ("", "index.html") and folder in ("public", "private"):
            return self.index(folder)
        if path.endswith(".html"):
            return self.pages.get(path, _WAITING)
        if path in self.current and not (self.is_behind or self.error):
            return None
        return _LEFT_OUT if path in self.planned and path not in self.watched else _WAITING

    def news(self, path: str) -> dict[str, object]:
        status = {"error": self.error, "warnings": self.warnings, "busy": self.is_busy}
        return status | {"version": self.version, "content": files.digest(self.page(path))}


class Preview:
    def __init__(self, port: int) -> None:
        self.state, self.changed = State(), threading.Condition()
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

    def show(self, **changes: Any) -> None:
        with self.changed:
            if (state := replace(self.state, **changes)) != self.state:
                self.state = replace(state, version=state.version + 1)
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
        url, preview, state = urlsplit(self.path), self.preview, self.preview.state
        path = unquote(url.path).strip("/")
        if not path:
            self.send_response(HTTPStatus.FOUND)
            self.send_header("Location", "/public/index.html")
            self.end_headers()
        elif path == "changes":
            seen, page = (parse_qs(url.query).get(name, [""])[0] for name in ("seen", "path"))
            with preview.changed:
                preview.changed.wait_for(lambda: str(preview.state.version) != seen, timeout=25)
            self._send(json.dumps(preview.state.news(unquote(page).strip("/"))), "application/json")
        elif not (path in (*state.planned, "public", "private") or path.endswith(".html")):
            super().do_GET() if path == MANIFEST else self.send_error(HTTPStatus.NOT_FOUND)
        elif html := state.page(path):
            news = json.dumps(state.news(path)).replace("<", "\\u003c")
            script = f"<script>const build = {news};\n{(TEMPLATES / 'watch.js').read_text('utf-8')}</script>"
            self._send(
                html.replace("default-src 'none';", "default-src 'none'; connect-src 'self';", 1) + script,
                "text/html",
            )
        else:
            super().do_GET()

    def guess_type(self, path: Any) -> str:
        return "text/plain; charset=utf-8" if Path(path).suffix in (".R", ".py") else super().guess_type(path)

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
