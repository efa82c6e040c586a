"""Whatever stops a build, the last good documents stay whole."""

import errno
import os
import shutil
import signal
import subprocess
import time
from contextlib import suppress

import psutil
import pytest
from helpers import BIN, edit, fitsheet, snapshot, wait_for

from fitsheet.errors import FitsheetError

SLOW_TEMPLATE = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    fitsheet("init", project := tmp_path_factory.mktemp("built"))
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
def test_a_stopped_build(project, how):
    before, template = snapshot(project / "reports"), project / "templates/worksheet.md.j2"
    edit(template, "# Predicting", SLOW_TEMPLATE)
    build = start(project)

    def busy_workers():
        """The template's, since no other job takes as long. Processes may end while they are being listed."""
        with suppress(psutil.NoSuchProcess):
            servers = psutil.Process(build.pid).children()
            return [each for server in servers for each in server.children() if each.cpu_times().user > 1]

    worker = wait_for(busy_workers)[0]
    family = psutil.Process(build.pid).children(recursive=True)
    if how == "kill a worker":
        worker.kill()
    elif how == "interrupt":
        os.killpg(build.pid, signal.SIGINT)
    else:
        getattr(build, how)()
    output = build.communicate(timeout=60)[0]
    assert build.returncode
    assert "Traceback" not in output
    wait_for(lambda: all(map(has_ended, family)))
    assert snapshot(project / "reports") == before
    edit(template, SLOW_TEMPLATE, "# Predicting")
    fitsheet("build", project)
    assert snapshot(project / "reports") == before


def test_a_full_disk_while_publishing(build, monkeypatch):
    before = snapshot(reports := build("{% answer %}old{% endanswer %}"))
    copy, copies = shutil.copyfile, []

    def copy_once(source, target):
        if copies:
            raise OSError(errno.ENOSPC, "No space left on device")
        copies.append(copy(source, target))

    monkeypatch.setattr(shutil, "copyfile", copy_once)
    with pytest.raises(FitsheetError, match="No space"):
        build("{% answer %}new{% endanswer %}")
    assert snapshot(reports) == before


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
