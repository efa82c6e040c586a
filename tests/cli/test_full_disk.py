"""A file that cannot be written is named with the fix, and nothing is lost or left half done."""

import errno
import os
import resource
import subprocess
import tempfile
from pathlib import Path

import pytest
from helpers import BIN, ROOT, edit, fitsheet, snapshot, write

from fitsheet import files
from fitsheet.cli import run
from fitsheet.cli.child_build import file_system_failure
from fitsheet.errors import FitsheetError, InputError

CLASS = {
    "config/config.yaml": """\
datasets: {trees: {file: data/trees.csv}}
models: {trees: {data: trees, formula: Volume ~ Girth}}
documents: {homework: {template: homework.md.j2, roster: data/roster.csv, variant: {model: trees}}}
""",
    "data/roster.csv": "id\nann\nbob\n",
    "data/trees.csv": (ROOT / "data/trees.csv").read_text(),
    "templates/homework.md.j2": '{% question %}{{ numeric("Slope", models.trees.slope) }}{% endquestion %}',
}


@pytest.fixture
def fail_to_write(monkeypatch):
    """Give a function after which writing a file with some text in its name stops halfway."""
    write_bytes = Path.write_bytes
    # Commands that run in this process must leave its signals alone.
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def fail_to_write(name, number=errno.ENOSPC):
        def write_half(path, content):
            if name not in path.name:
                return write_bytes(path, content)
            write_bytes(path, content[: len(content) // 2])
            raise OSError(number, os.strerror(number))

        monkeypatch.setattr(Path, "write_bytes", write_half)

    return fail_to_write


def test_files_that_belong_together_are_written_together(tmp_path, fail_to_write):
    write(tmp_path, {"old": "old"})
    fail_to_write("last")
    with pytest.raises(OSError, match="a/b/last'"):
        files.write_all({tmp_path / name: "new" for name in ("old", "a/first", "a/b/last")})
    assert list(tmp_path.iterdir()) == [tmp_path / "old"]
    assert (tmp_path / "old").read_text() == "old"


@pytest.mark.parametrize(
    ("number", "status", "fix"),
    [
        (errno.ENOSPC, 1, "Free some space"),
        (errno.EACCES, 2, "Change the permissions"),
        (errno.EROFS, 2, "a disk that can be written to"),
        (errno.EIO, 1, "Check that the folder exists"),
    ],
)
def test_init(tmp_path, fail_to_write, capsys, number, status, fix):
    fail_to_write("Snakefile", number)
    assert run(["init", str(tmp_path / "course"), "--example"]) == status
    message = capsys.readouterr().err
    assert message.startswith(f"error: {tmp_path}/course/Snakefile: {os.strerror(number)}.")
    assert fix in message
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_report(tmp_path, fail_to_write, capsys):
    def report(formula):
        return run(
            ["report", str(ROOT / "data/trees.csv"), formula, "-o", str(tmp_path), "--format=html,json"]
        )

    assert report("Volume ~ Girth") == 0
    before = snapshot(tmp_path)
    fail_to_write("results.json")
    assert report("Volume ~ Height") == 1
    assert f"{tmp_path}/results.json: No space left" in capsys.readouterr().err
    assert snapshot(tmp_path) == before


@pytest.mark.slow
def test_issue(tmp_path, fail_to_write, capsys, monkeypatch):
    monkeypatch.chdir(write(tmp_path, CLASS))
    fail_to_write("record.json")
    assert run(["issue", "homework"]) == 1
    assert "issued/homework: No space left on device. The disk is full" in capsys.readouterr().err
    assert not (tmp_path / "issued/homework").exists()


def test_a_read_only_folder_stops_publishing_before_any_file_is_replaced(build, monkeypatch):
    reports = build("old {% answer %}old{% endanswer %}")
    before = snapshot(reports)
    temporary_file = tempfile.TemporaryFile

    def refuse_public(dir):
        if dir.name == "public":
            raise OSError(errno.EACCES, "Permission denied", str(dir / "tmp1234"))
        return temporary_file(dir=dir)

    monkeypatch.setattr(tempfile, "TemporaryFile", refuse_public)
    with pytest.raises(InputError, match=r"^reports/public: Permission denied\. Change the permissions"):
        build("new {% answer %}new{% endanswer %}")
    assert snapshot(reports) == before


def test_a_step_names_the_file_that_it_was_writing(build, fail_to_write):
    fail_to_write("sheet.html")
    with pytest.raises(FitsheetError, match=r"^results/documents/sheet\.html: No space left"):
        build("Words.")


def test_snakemakes_own_failure_to_write_is_explained():
    failure = file_system_failure("Traceback\nOSError: [Errno 30] Read-only file system: '.snakemake/log'\n")
    assert str(failure).startswith(".snakemake/log: Read-only file system. Use a folder")
    protected = "Write-protected output files for rule load:\n    affected files:\n        results/a.json\n"
    assert str(file_system_failure(protected)).startswith("results/a.json: Permission denied. Change")
    assert not file_system_failure("FileNotFoundError: [Errno 2] No such file or directory: 'raw.csv'")


@pytest.mark.slow
def test_a_build_under_a_limit_on_the_size_of_files(tmp_path):
    fitsheet("init", tmp_path)
    build = ("build", tmp_path, "--format", "html", "--only", "worksheet")
    fitsheet(*build)
    before = snapshot(tmp_path / "reports")
    edit(tmp_path / "templates/worksheet.md.j2", "# Predicting", "# Guessing")
    for size in (0, 1_000, 60_000):
        stopped = subprocess.run(
            [BIN / "fitsheet", *build],
            preexec_fn=lambda size=size: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
            env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert stopped.returncode == 1
        assert "Traceback" not in stopped.stderr
        assert "Free some space" in stopped.stderr
        assert snapshot(tmp_path / "reports") == before
    fitsheet(*build)
    assert "Guessing" in (tmp_path / "reports/public/worksheet.html").read_text()
