"""What several test folders share."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from html import unescape
from http.client import HTTPConnection
from pathlib import Path

import pypdfium2

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "tests/reference"
BIN = Path(sys.executable).parent
CHECKS = ROOT / ".tools/checks"
RUNAWAY = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"


def data_file(name):
    return next(path for path in (ROOT / "data" / name, REFERENCE / "data" / name) if path.exists())


def reference_models():
    return json.loads((REFERENCE / "reference.json").read_text())["models"]


def run(*command, status=0, cwd=None, env=None):
    """Run a command, check its exit status, and return all that it printed."""
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=os.environ | (env or {}), capture_output=True, text=True
    )
    output = done.stdout + done.stderr
    assert done.returncode == status, output
    assert "Traceback" not in output, output
    return output


def fitsheet(*arguments, **options):
    return run(BIN / "fitsheet", *arguments, **options)


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def snapshot(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def words(html):
    """A page's visible text on one line."""
    html = re.sub(r"(?s)<(style|script)>.*?</\1>", "", html)
    html = re.sub(r"</?(p|div|li|t[dhr]|h\d)\b[^>]*>", " ", html)
    return " ".join(unescape(re.sub(r"<[^>]*>", "", html)).split())


def pdf_pages(path):
    with pypdfium2.PdfDocument(path) as pdf:
        return [" ".join(page.get_textpage().get_text_range().split()) for page in pdf]


def text_outside_margins(path, margin=55):
    """Characters that reach past the side margins, which are 64 points wide."""
    strays = []
    with pypdfium2.PdfDocument(path) as pdf:
        for page in pdf:
            text = page.get_textpage()
            for index in range(text.count_chars()):
                left, _, right, _ = text.get_charbox(index)
                if right > left and (left < margin or right > page.get_width() - margin):
                    strays.append(text.get_text_range(index, 1))
    return "".join(strays).strip()


def empty_feet(path):
    """By page but the last, the share of the text's height that is empty, if it passes a quarter."""
    top, bottom, found = 62, 65, {}
    with pypdfium2.PdfDocument(path) as pdf:
        for number in range(1, len(pdf)):
            inked = (pdf[number - 1].render(grayscale=True).to_numpy()[top:-bottom] < 250).any(axis=1).ravel()
            found[number] = round(float(inked[::-1].argmax()) / len(inked), 2)
    return {number: share for number, share in found.items() if share > 0.25}


def launch_chromium(playwright):
    """Printing a PDF in this process hides the system's fonts, and Chromium crashes without them."""
    environment = {name: value for name, value in os.environ.items() if name != "FONTCONFIG_FILE"}
    program = shutil.which("chromium") or shutil.which("google-chrome")
    return playwright.chromium.launch(executable_path=program, env=environment)


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return result


def snakemake(*arguments, **options):
    return run(BIN / "snakemake", *arguments, **options)


def jobs_in(log):
    """The jobs that Snakemake lists, named as their logs are, such as fit/birds."""
    return set(re.findall(r"(?m)^ +log: results/logs/(\S+)\.log", log))


@contextmanager
def watching(project):
    """Run `fitsheet watch`, and give a function that waits for a page to hold some text."""
    command = [BIN / "fitsheet", "watch", project, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watch:
        try:
            port = next(found[1] for line in watch.stdout if (found := re.search(r"127.0.0.1:(\d+)", line)))

            def get(path, headers):
                connection = HTTPConnection("127.0.0.1", int(port))
                connection.request("GET", path, headers=headers)
                return connection.getresponse().read().decode(errors="replace")

            def shows(text, path="/public/worksheet.html", **headers):
                wait_for(lambda: text in get(path, headers), seconds=120)

            yield shows
        finally:
            watch.terminate()
