"""Whatever stops a build, the last good documents stay whole."""

import errno
import os
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from helpers import BIN, ROOT, RUNAWAY, edit, fitsheet, snapshot, wait_for, write

from fitsheet.errors import FitsheetError


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = tmp_path_factory.mktemp("built")
    fitsheet("init", project)
    fitsheet("build", project)
    return project


@pytest.fixture
def project(built, tmp_path):
    return shutil.copytree(built, tmp_path / "copy")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def start(project):
    return subprocess.Popen(
        [BIN / "fitsheet", "build", project],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )


@pytest.mark.parametrize("how", ["interrupt", "terminate", "kill", "kill a worker"])
@pytest.mark.slow
def test_a_stopped_build(project, how):
    before = snapshot(project / "reports")
    template = project / "templates/worksheet.md.j2"
    edit(template, "# Predicting", RUNAWAY)
    build = start(project)

    def busy_workers():
        """The template's, since no other job takes as long. Processes may end while they are being listed."""
        with suppress(psutil.NoSuchProcess):
            servers = psutil.Process(build.pid).children()
            workers = [worker for server in servers for worker in server.children()]
            return [worker for worker in workers if worker.cpu_times().user > 1]

    worker = wait_for(busy_workers)[0]
    family = psutil.Process(build.pid).children(recursive=True)
    if how == "kill a worker":
        worker.kill()
    elif how == "interrupt":
        os.killpg(build.pid, signal.SIGINT)
    elif how == "terminate":
        build.terminate()
    else:
        build.kill()
    output = build.communicate(timeout=60)[0]
    assert build.returncode
    assert "Traceback" not in output
    wait_for(lambda: all(map(has_ended, family)))
    assert snapshot(project / "reports") == before
    edit(template, RUNAWAY, "# Predicting")
    fitsheet("build", project)
    assert snapshot(project / "reports") == before


def test_a_full_disk_while_publishing(build, monkeypatch):
    reports = build("{% answer %}old{% endanswer %}")
    before = snapshot(reports)
    copy = shutil.copyfile
    copies = []

    def copy_once(source, target):
        if copies:
            raise OSError(errno.ENOSPC, "No space left on device")
        copies.append(copy(source, target))

    monkeypatch.setattr(shutil, "copyfile", copy_once)
    with pytest.raises(FitsheetError, match="No space"):
        build("{% answer %}new{% endanswer %}")
    assert snapshot(reports) == before


@pytest.mark.slow
def test_two_builds_at_once_elsewhere_give_the_same_bytes(project, built):
    for folder in ("results", "reports"):
        shutil.rmtree(project / folder)
    first = start(project)
    time.sleep(0.1)
    elsewhere = {"TZ": "Asia/Tokyo", "LC_ALL": "C", "PYTHONHASHSEED": "5", "SOURCE_DATE_EPOCH": "99"}
    fitsheet("build", project, "--", "--cores", "1", env=elsewhere)
    first.communicate(timeout=120)
    assert first.returncode == 0
    assert snapshot(project / "reports") == snapshot(built / "reports")


@pytest.mark.slow
def test_verify_names_a_file_that_differs(project):
    assert "Every byte" in fitsheet(
        "verify", project, env={"TZ": "America/Lima", "LC_ALL": "C", "PYTHONHASHSEED": "9"}
    )
    edit(project / "reports/public/worksheet.html", "Predicting", "Guessing")
    assert "public/worksheet.html\n1 of" in fitsheet("verify", project, status=1)


def test_the_manifest_has_no_absolute_path(built):
    manifest = (built / "reports/private/manifest.json").read_text()
    assert '"data/trees.csv"' in manifest
    assert '"/' not in manifest


@pytest.mark.parametrize("delay", [0.05, 0.15, 0.4, 0.8])
def test_ctrl_c_while_starting_shows_no_traceback(project, delay):
    edit(project / "templates/worksheet.md.j2", "# Predicting", RUNAWAY)
    build = start(project)
    # Until a program has set its handlers, Python itself answers.
    wait_for(lambda: catches(build.pid, signal.SIGTERM))
    time.sleep(delay)
    os.killpg(build.pid, signal.SIGINT)
    assert "Traceback" not in build.communicate(timeout=60)[0]
    assert build.returncode == 1


def catches(pid, number):
    """Whether a process has set a handler for a signal."""
    status = Path(f"/proc/{pid}/status").read_text()
    caught_mask = int(status.partition("SigCgt:")[2].split()[0], 16)
    return bool(caught_mask & (1 << (number - 1)))


@pytest.mark.slow
def test_a_file_that_is_swapped_during_a_build_is_not_cached(project):
    """The author's rule stands in for a person who swaps a font and puts it back."""
    font = (ROOT / "templates/fonts/Mono-Regular.ttf").read_bytes()
    swap = """
rule swap:
    output:
        "results/swapped.json",
    shell:
        "cp -p templates/fonts/a.ttf a && echo > templates/fonts/a.ttf"
        " && cp -p a templates/fonts/a.ttf && echo 1 > {output}"
"""
    write(project, {"templates/fonts/a.ttf": font, "Snakefile": (project / "Snakefile").read_text() + swap})
    edit(
        project / "config/config.yaml", "documents:", "artifacts: {swapped: results/swapped.json}\ndocuments:"
    )
    edit(project / "templates/worksheet.md.j2", "# Predicting", "# {{ artifacts.swapped }}")
    assert "a.ttf: The file changed during the build" in fitsheet("build", project, status=2)


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ('{% include "sheet.md.j2" %}{% include "sheet.md.j2" %}', "line 1: .*without end"),
        ("{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", "line 1: .*without end"),
    ],
)
def test_endless_templates_are_refused(build, template, message):
    with pytest.raises(FitsheetError, match=message):
        build(template)


def test_a_hopeless_condition_on_many_rows_is_given_up_early(build):
    with pytest.raises(FitsheetError, match="None of 100 draws"):
        build("{{ m.n }}", document="lms: {versions: 1}, variant: {rows: 5000, require: max_x > 999}")
