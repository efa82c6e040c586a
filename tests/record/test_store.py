"""The record is whole or noticed to be damaged, wherever its writing stops."""

import os
import shutil
from pathlib import Path

import pytest

from fitsheet import InputError
from fitsheet.record import store
from fitsheet.record.holder import Holder
from fitsheet.record.papers import Item, Paper
from fitsheet.record.store import Index, Seal

HOLDER = Holder("student", "0042")


def write(root, answer):
    issued = store.open_set(root, "hw")
    index = issued.index or Index(seal=Seal(term="", seed=1), holders={HOLDER.stem: HOLDER})
    paper = Paper(holder=HOLDER, items=[Item(kind="text", answer=answer)])
    store.write_set(issued, index, {HOLDER.paper_file: paper.to_json().encode()})


def read(root):
    store.recover(root)
    issued = store.open_set(root, "hw")
    store.reseal(issued)
    [paper] = issued.papers()
    assert Seal.load(root / store.seal_path("hw")) == issued.seal
    return paper.items[0].answer


def test_a_kill_at_any_step_leaves_the_old_record_or_the_new(tmp_path, monkeypatch):
    project = tmp_path / "project"
    write(project, "old")
    (project / "issued/hw/notes.txt").write_text("mine")
    moments = []

    def copying_first(function):
        def call(*arguments):
            moments.append(shutil.copytree(project, tmp_path / str(len(moments))))
            return function(*arguments)

        return call

    with monkeypatch.context() as patch:
        for name in ("rename", "replace"):
            patch.setattr(os, name, copying_first(getattr(os, name)))
        write(project, "new")
    states = [*moments, project]
    answers = [read(state) for state in states]
    assert answers == ["old"] * (len(states) - 2) + ["new"] * 2
    assert all((state / "issued/hw/notes.txt").exists() for state in states)
    assert all([path.name for path in (state / "issued").iterdir()] == ["hw"] for state in states)


@pytest.mark.parametrize(
    "file", ["issued/hw/record.json", f"issued/hw/{HOLDER.paper_file}", "config/seals/hw.json"]
)
@pytest.mark.parametrize("content", [b"", b"{}", b"\xff"])
def test_any_damaged_file_is_named(tmp_path, file, content):
    write(tmp_path, "old")
    (tmp_path / file).write_bytes(content)
    with pytest.raises(InputError, match=f"{file}.*damaged"):
        read(tmp_path)


def test_a_missing_file_an_edited_answer_and_an_old_backup_are_noticed(tmp_path):
    write(tmp_path, "old")
    folder = tmp_path / "issued/hw"
    backup = shutil.copytree(folder, tmp_path / "backup")
    write(tmp_path, "new")
    paper = folder / HOLDER.paper_file
    paper.write_text(paper.read_text().replace("new", "odd"))
    assert "missing or altered" in store.open_set(tmp_path, "hw").damage
    paper.unlink()
    assert "missing or altered" in store.open_set(tmp_path, "hw").damage
    shutil.copytree(backup, folder, dirs_exist_ok=True)
    assert "issued again elsewhere" in store.open_set(tmp_path, "hw").damage


def test_a_seal_survives_windows_line_ends_and_tells_nothing_of_a_class(tmp_path):
    seals = []
    for root in (tmp_path / "one", tmp_path / "two"):
        write(root, "old")
        seal = Path(root, store.seal_path("hw"))
        seal.write_bytes(seal.read_bytes().replace(b"\n", b"\r\n"))
        assert read(root) == "old"
        seals.append(Seal.load(seal))
    # The same student and paper give another hash, so no guess at an id can be confirmed.
    assert seals[0].record != seals[1].record
