"""Serve the latest pages, and what is current in reports/, to this machine alone."""

import json
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

from fitsheet import files
from fitsheet.errors import InputError
from fitsheet.publish.manifest import MANIFEST, REPORTS
from fitsheet.publish.publication import folder_of
from fitsheet.resources import TEMPLATES

HOST = "127.0.0.1"
USUAL_PORT = 8350
_ANY_FREE_PORT = 0
_SECONDS_TO_NOTICE_SHUTDOWN = 0.1
# How long a page's request for changes is held open when there are none.
_LONG_POLL_SECONDS = 25
_FOLDERS = ("public", "private")

_NOTICE = (
    '<!doctype html><html lang="en"><meta charset="utf-8"><title>fitsheet</title>'
    '<body style="font-family:sans-serif"><main><h1>{}</h1><p>{}</p></main></body></html>'
)


class Page(NamedTuple):
    """Some HTML to serve. A notice has the status of an error, so that nothing saves it as the file."""

    html: str
    status: HTTPStatus = HTTPStatus.OK


_WAITING = Page(
    _NOTICE.format("Not up to date yet", "This opens by itself once it has been built."),
    HTTPStatus.SERVICE_UNAVAILABLE,
)
_NOT_WATCHED = Page(
    _NOTICE.format(
        "Not up to date",
        "Watching builds no class sets, banks or marks, and no Word files or CSV tables. "
        "Run <code>fitsheet build</code>.",
    ),
    HTTPStatus.SERVICE_UNAVAILABLE,
)
_UNKNOWN = Page(
    _NOTICE.format(
        "There is no such page",
        'The config makes nothing at this address. See the <a href="/public/index.html">public</a> and '
        '<a href="/private/index.html">private</a> files.',
    ),
    HTTPStatus.NOT_FOUND,
)


@dataclass(frozen=True)
class Site:
    """What one run of the project's templates gave. All paths are relative to reports/."""

    # The HTML of each page, and a function from "public" or "private" to that of the folder's index.
    pages: Mapping[str, str] = field(default_factory=dict)
    index: Callable[[str], str] = lambda folder: _WAITING.html
    # Every file that the config produces.
    planned: Collection[str] = ()
    # Those that watching builds.
    watched: Collection[str] = ()
    # Those that a build makes only if their format is asked for.
    optional: Collection[str] = ()
    # Those that are up to date in reports/.
    current: Collection[str] = ()
    warnings: Sequence[str] = ()
    # Whether the index in reports/ is right about which files are out of date.
    is_index_current: bool = True

    @property
    def is_published(self) -> bool:
        """Whether reports/ is up to date with everything that watching builds."""
        return self.is_index_current and set(self.watched) <= set(self.current)

    def planned_as(self, path: str) -> str | None:
        """Return the planned path that covers this one: itself, or a folder whose files are not known yet."""
        if path in self.planned:
            return path
        folder = folder_of(path)
        if folder in self.planned and folder not in self.current:
            return folder
        return None


@dataclass(frozen=True)
class State:
    """The last good site, and what has happened since."""

    site: Site = Site()
    # What keeps the pages, or reports/, from being brought up to date.
    error: str | None = None
    # What else would stop `fitsheet build`, and whether the search for that is still going on.
    build_errors: Sequence[str] = ()
    is_checking: bool = False
    # Whether a save has yet to reach the site.
    is_behind: bool = False
    # Whether that has taken long enough to tell the user.
    is_busy: bool = False
    # This goes up with each change, so that a page can ask for a later one.
    version: int = 0

    def page(self, path: str) -> Page | None:
        """Return the page to serve at a path, or None if the file in reports/ should be served."""
        site = self.site
        folder, _, name = path.partition("/")
        if folder in _FOLDERS and name in ("", "index.html"):
            return Page(site.index(folder))
        if path in site.pages:
            return Page(site.pages[path])
        if path in site.current and not (self.is_behind or self.error):
            return None
        if not site.planned:  # No save has been free of errors yet.
            return _WAITING
        planned_path = site.planned_as(path)
        if not planned_path:
            return _UNKNOWN
        return _WAITING if planned_path in site.watched else _NOT_WATCHED

    def status(self, path: str) -> dict[str, object]:
        """Return what templates/watch.js needs to show messages, and to tell when its page has changed."""
        page = self.page(path)
        return {
            "error": self.error,
            "buildErrors": self.build_errors,
            "checking": self.is_checking,
            "warnings": self.site.warnings,
            "busy": self.is_busy,
            "version": self.version,
            "content": files.digest(page.html if page else None),
        }


class Preview:
    """A web server that runs in a thread of its own. With port 0 it takes the usual port, or any free one."""

    def __init__(self, port: int) -> None:
        self.state = State()
        self._changed = threading.Condition()
        self._server = self._bind(port)
        self.address = f"http://{HOST}:{self._server.server_port}/"
        serve = partial(self._server.serve_forever, poll_interval=_SECONDS_TO_NOTICE_SHUTDOWN)
        threading.Thread(target=serve, daemon=True).start()

    def show(self, **changes: Any) -> None:
        """Change some fields of the state, and tell the open pages if that makes a difference."""
        with self._changed:
            state = replace(self.state, **changes)
            if state != self.state:
                self.state = replace(state, version=state.version + 1)
                self._changed.notify_all()

    def wait_for_change(self, seen_version: str) -> None:
        """Wait a while for the state to have another version than the one that a page has seen."""
        with self._changed:
            self._changed.wait_for(lambda: str(self.state.version) != seen_version, _LONG_POLL_SECONDS)

    def close(self) -> None:
        """Stop serving."""
        self._server.shutdown()

    def _bind(self, port: int) -> ThreadingHTTPServer:
        handler = partial(_Handler, self, directory=str(REPORTS.resolve()))
        try:
            return ThreadingHTTPServer((HOST, port or USUAL_PORT), handler)
        except (OSError, OverflowError) as error:
            if port:
                problem = f"Cannot serve on port {port} ({error})."
                raise InputError(f"{problem} Choose another with --port.") from None
            return ThreadingHTTPServer((HOST, _ANY_FREE_PORT), handler)


class _Handler(SimpleHTTPRequestHandler):
    """Answers one request. The base class serves the files of reports/."""

    def __init__(self, preview: Preview, *arguments: Any, directory: str) -> None:
        self.preview = preview
        super().__init__(*arguments, directory=directory)

    def parse_request(self) -> bool:
        if not super().parse_request():
            return False
        # Keys are served too, so no web site may reach them by pointing its own name at this address.
        host, _, _port = self.headers.get("Host", "").partition(":")
        if host not in (HOST, "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN)
            return False
        return True

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        path = _report_path(url.path)
        state = self.preview.state
        if not path:
            self._redirect("/public/index.html")
        elif path == "changes":
            self._send_next_status(parse_qs(url.query))
        elif path == MANIFEST:
            super().do_GET()
        elif state.site.planned_as(path) or path in _FOLDERS or path.endswith(".html"):
            self._send_page_or_file(state, path)
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def guess_type(self, path: Any) -> str:
        if Path(path).suffix in (".R", ".py"):
            return "text/plain; charset=utf-8"
        return super().guess_type(path)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def handle(self) -> None:
        try:
            super().handle()
        except ConnectionError:  # A page that reloads drops its request for changes.
            self.close_connection = True

    def log_message(self, format: str, *arguments: Any) -> None:
        """Requests are not worth a line each."""

    def _redirect(self, location: str) -> None:
        self.send_response(HTTPStatus.FOUND)
        self.send_header("Location", location)
        self.end_headers()

    def _send_next_status(self, query: dict[str, list[str]]) -> None:
        self.preview.wait_for_change(query.get("seen", [""])[0])
        path = _report_path(query.get("path", [""])[0])
        self._send(json.dumps(self.preview.state.status(path)), "application/json")

    def _send_page_or_file(self, state: State, path: str) -> None:
        page = state.page(path)
        if page:
            self._send(_with_live_reload(page.html, state.status(path)), "text/html", page.status)
        else:
            super().do_GET()

    def _send(self, text: str, media_type: str, status: HTTPStatus = HTTPStatus.OK) -> None:
        content = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)


def _report_path(url_path: str) -> str:
    return unquote(url_path).strip("/")


def _with_live_reload(html: str, status: dict[str, object]) -> str:
    """Add the script that asks for changes, and let it through the page's content security policy."""
    html = html.replace("default-src 'none';", "default-src 'none'; connect-src 'self';", 1)
    status_json = json.dumps(status).replace("<", "\\u003c")  # so that an error cannot end the script
    script = (TEMPLATES / "watch.js").read_text("utf-8")
    return f"{html}<script>const build = {status_json};\n{script}</script>"
