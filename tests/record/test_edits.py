"""Ordinary edits after an issue leave every issued answer as it is, or stop the build."""

import re
import shutil
from pathlib import Path

import pytest
from courses import (
    BIRDS,
    CONFIG,
    COURSE,
    EXAM,
    HOMEWORK,
    ROSTER,
    SLOPE,
    TREES,
    WORKSHEET,
    build,
    clone,
    issue,
)
from helpers import edit, snapshot, write

from fitsheet import InputError
from fitsheet.publish import transaction
from fitsheet.record.store import open_set
from fitsheet.writers.spreadsheets import read_table

NAMES = ("homework", "exam", "worksheet")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.chdir(write(tmp_path_factory.mktemp("built"), COURSE))
        build(*NAMES)
        return Path.cwd()


@pytest.fixture(scope="module")
def issued(built, tmp_path_factory):
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.chdir(shutil.copytree(built, tmp_path_factory.mktemp("issued") / "course"))
        for name in NAMES:
            issue(name, monkeypatch)
        return Path.cwd()


@pytest.fixture
def project(issued, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(issued, tmp_path / "course"))
    return Path.cwd()


@pytest.fixture
def cloned(issued, tmp_path, monkeypatch):
    clone(issued, tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def rows(name="homework"):
    return list(read_table(Path(f"reports/private/{name}/answers.csv")))


def refused(message, *only, **options):
    before = snapshot(Path("reports"))
    with pytest.raises(InputError, match=re.escape(message)):
        build(*only, **options)
    assert snapshot(Path("reports")) == before


def test_issuing_prints_nothing_again_and_records_what_the_key_says(built, project):
    printed = [path.relative_to(built) for path in built.glob("results/**/*.pdf")]
    assert len(printed) > len(NAMES)
    assert all(path.stat().st_mtime_ns == (built / path).stat().st_mtime_ns for path in printed)
    assert snapshot(project / "reports/private/homework") == snapshot(built / "reports/private/homework")
    record = open_set(project, "homework")
    papers = list(record.papers())
    assert [paper.holder.name for paper in papers] == ["Zebedee Quux", "Yolanda Xyzzy"]
    recorded = [(paper.holder.id, item.item_id, item.answer) for paper in papers for item in paper.items]
    assert recorded == [(row["id"], row["item_id"], row["answer"]) for row in rows()]
    choice = papers[0].items[-1]
    assert choice.options[choice.correct[0]] == "red"
    data = read_table(project / "reports/private/homework/data/0042.csv")
    weights = next(column for column in record.data(papers[0].holder) if column["name"] == "Weight")
    assert weights["values"] == [float(row["Weight"]) for row in data]


@pytest.mark.parametrize(
    ("file", "old", "new", "name", "message"),
    [
        (ROSTER, "0042", "42", "homework", "'0042' is now '42'"),
        (ROSTER, "0042", "zq@example.org", "homework", "'0042' is now 'zq@example.org'"),
        (
            ROSTER,
            "Zebedee Quux\n0043,Yolanda Xyzzy",
            "Yolanda Xyzzy\n0043,Zebedee Quux",
            "homework",
            "'0042' now has the name that '0043' had",
        ),
        (ROSTER, "0042,Zebedee Quux", "zq,ZEBEDEE QUUX", "homework", "'0042' is now 'zq'"),
        (WORKSHEET, COURSE[str(WORKSHEET)], "Over.", "worksheet", "its template now asks nothing"),
        (CONFIG, "  exam:", "  final:", "final", "exam has been issued, but the config no longer has"),
        (CONFIG, "key: public", "variant: {rows: 9}", "exam", "version A would now draw data of its own"),
        (CONFIG, "[A, B]", "[A, C]", "exam", "no longer makes a paper for version B"),
        (CONFIG, "Spring", "Fall", "exam", "issued for the term 'Spring 2027'"),
        (Path("issued/homework/student-0042.json"), "{", "", "homework", "record of homework is damaged"),
        (EXAM, SLOPE, SLOPE.replace("slope", "sse") + SLOPE, "exam", "pick has another place"),
        (CONFIG, "2027}", "2027, tolerance: 5%}", "worksheet", "had the tolerance unstated, and now has 5%"),
        (CONFIG, "worksheet.md.j2", "worksheet.md.j2\n    work: software", "worksheet", "`work` was"),
    ],
)
def test_an_edit_that_would_change_a_paper_stops_the_build(project, file, old, new, name, message):
    edit(file, old, new)
    refused(message, name)


def test_a_new_class_is_not_taken_for_late_students(project):
    ROSTER.write_text("id,name\n7,Someone Else\n")
    refused("nobody with those ids is on the roster now", "homework")


@pytest.mark.parametrize(
    ("only", "formats"),
    [
        ("worksheet", ["html"]),
        ("public/worksheet.html", ["html"]),
        ("public/trees.csv", ["html"]),
        ("private/homework/data/0042.csv", ["pdf"]),
    ],
)
def test_corrected_data_stop_every_route(project, only, formats):
    edit(TREES, "10.3", "19.3")
    refused("has been issued", only, formats=formats)


def test_a_renamed_model_with_other_data_is_noticed(project):
    for file in (CONFIG, HOMEWORK, EXAM, WORKSHEET):
        file.write_text(
            file.read_text().replace("models.trees", "models.oaks").replace("trees: {data", "oaks: {data")
        )
    build("exam")
    edit(TREES, "10.3", "19.3")
    refused("had the answer", "exam")


def test_prose_the_seed_the_drawn_data_and_the_class_may_change(project, monkeypatch):
    before = rows()
    for folder in ("results", "reports", ".snakemake"):
        shutil.rmtree(folder)
    edit(CONFIG, "seed: 1", "seed: 2")
    edit(CONFIG, "WingLength ~ Weight", "log(WingLength) ~ Weight")
    edit(BIRDS, "32.4", "28.4")
    edit(HOMEWORK, "Some prose", "Other prose")
    edit(ROSTER, "0043,Yolanda Xyzzy", "late,Late Arrival")
    assert "To record the other 1" in build("homework").remarks
    assert rows()[:3] == before[:3]
    assert "Recorded 1 student" in issue("homework", monkeypatch)
    assert list(open_set(project, "homework").holders) == ["student-0042", "student-0043", "student-late"]
    edit(ROSTER, "late,", "0043,Yolanda Xyzzy\nLATE,")
    build("homework")
    assert rows()[:6] == before
    assert rows()[-1]["id"] == "late"


def test_a_redraw_changes_one_paper_and_outlasts_its_line(project, monkeypatch):
    before = rows()
    edit(CONFIG, "    variant:", '    redraw: {"0043": 1}\n    variant:')
    assert "replaced the issued paper of student 0043" in build("homework").remarks
    redrawn = rows()
    assert redrawn[:3] == before[:3]
    assert redrawn[3] != before[3]
    issue("homework", monkeypatch)
    assert list(project.glob("archive/*/issued/homework/papers/student-0043.json"))
    edit(CONFIG, '    redraw: {"0043": 1}\n', "")
    build("homework")
    assert rows() == redrawn


def test_a_correction_archives_the_old_key_keeps_the_data_and_remembers_a_struck_question(
    project, monkeypatch
):
    before = snapshot(project / "reports/private/homework")
    edit(HOMEWORK, "birds.slope", "birds.intercept")
    edit(CONFIG, "seed: 1", "seed: 2")
    edit(CONFIG, "    variant:", "    drop: [2]\n    variant:")
    with pytest.raises(InputError, match="--correct"):
        issue("homework", monkeypatch)
    assert "Corrected 2 papers" in issue("homework", monkeypatch, correct=True)
    after = snapshot(project / "reports/private/homework")
    assert after["data/0042.csv"] == before["data/0042.csv"]
    assert [row["item_id"] for row in rows()] == ["1-1", "3-1"] * 2
    [kept] = project.glob("archive/*/reports/private/homework")
    assert (kept / "keys/0042.pdf").read_bytes() == before["keys/0042.pdf"]
    assert (kept / "../../../issued/homework/record.json").exists()
    first = next(open_set(project, "homework").papers())
    assert [item.item_id for item in first.items] == ["1-1", "2-1", "3-1"]
    assert first.items[0].answer == rows()[0]["answer"]
    assert build("homework").ran == []
    edit(CONFIG, "    drop: [2]\n", "")
    issue("homework", monkeypatch)
    first = next(open_set(project, "homework").papers())
    assert first.working[first.items[1].step]["value"] == pytest.approx(first.items[1].value, rel=1e-3)
    edit(HOMEWORK, "birds.intercept", "birds.slope")
    refused("had the answer", "homework")


def test_no_correction_renumbers_a_key(project, monkeypatch):
    HOMEWORK.write_text(re.sub(r".*Common.*\n", "", HOMEWORK.read_text()))
    refused("as in `drop: [2]`", "homework")
    with pytest.raises(InputError, match="Question 3 has become Question 2"):
        issue("homework", monkeypatch, correct=True)


def test_a_retired_set_follows_the_config(project, monkeypatch):
    before = rows()
    edit(CONFIG, "seed: 1", "seed: 2")
    build("homework")
    edit(CONFIG, "    variant:", "    drop: [2]\n    variant:")
    said = issue("homework", monkeypatch, retire=True)
    assert "would also inherit `drop`" in said
    assert "`seed`" not in said
    assert not Path("issued/homework").exists()
    assert not Path("config/seals/homework.json").exists()
    assert list(project.glob("archive/*/issued/homework/papers/student-0042.json"))
    build("homework")
    assert rows()[0] != before[0]


def test_only_what_was_published_can_be_issued(built, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(built, tmp_path / "course"))
    edit(WORKSHEET, "n + 100", "n + 200")
    for _attempt in range(2):
        with pytest.raises(InputError, match="nothing was recorded"):
            issue("worksheet", monkeypatch)
    assert not Path("issued").exists()
    edit(WORKSHEET, "n + 200", "n + 100")
    edit(WORKSHEET, "Some prose", "Other prose")
    assert "Recorded worksheet" in issue("worksheet", monkeypatch)


def test_git_gets_no_student_and_no_answer(issued, cloned):
    tracked = snapshot(cloned)
    seals = "".join(content.decode() for path, content in tracked.items() if "seals" in path)
    assert seals.count('"term"') == len(NAMES)
    assert not [path for path in tracked if path.startswith("issued")]
    words = re.sub(r'"[0-9a-f]{16,}"', "", seals)
    assert not re.search(r"0042|Quux|student-|\d\.\d|red", words)


def test_a_colleague_with_the_roster_needs_the_record_too(issued, cloned):
    write(cloned, {ROSTER: COURSE[str(ROSTER)]})
    refused("Copy issued/homework/", "homework")


def test_a_clone_gives_the_issued_numbers_or_refuses(issued, cloned):
    edit(CONFIG, "seed: 1", "seed: 2")
    assert "exam is issued, and matches its seal in 2 papers" in build("public").remarks
    assert snapshot(cloned / "reports/public/exam") == snapshot(issued / "reports/public/exam")
    edit(CONFIG, "[A, B]", "[C, D]")
    refused("no longer makes a paper for version A, version B", "public")
    edit(CONFIG, "[C, D]", "[A, B]")
    edit(TREES, "10.3", "10.4")
    refused("does not give version A, version B as config/seals/exam.json seals it", "public")


def test_an_id_that_is_added_later_is_learnt_by_issuing_again(project, monkeypatch):
    edit(HOMEWORK, 'points=1 %}{{ numeric("Common"', 'id="common", points=1 %}{{ numeric("Common"')
    issue("homework", monkeypatch)
    HOMEWORK.write_text(re.sub(r".*Common.*\n", "", HOMEWORK.read_text()))
    edit(ROSTER, "0043,", "0044,Late Arrival\n0043,")
    assert "keep their numbers: Question 2." in build("homework").remarks
    assert [row["item_id"] for row in rows()] == ["1-1", "3-1"] * 3


def test_a_clone_numbers_versions_that_ask_different_questions_as_they_were_issued(tmp_path, monkeypatch):
    template = """{% if version == "B" %}
{% question id="extra" %}{{ numeric("x", 11) }}{% endquestion %}{% endif %}
{% question id="last" %}{% part id="p" ~ version %}{{ numeric("y", 22) }}{% endpart %}{% endquestion %}"""
    monkeypatch.chdir(write(tmp_path / "course", COURSE | {str(EXAM): template}))
    issue("exam", monkeypatch)
    clone(Path(), tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    build("exam")
    assert [row["item_id"] for row in rows("exam")] == ["1a-1", "1-1", "2a-1"]


def test_retiring_says_that_an_unchanged_seed_repeats_the_papers(project, monkeypatch):
    assert "The same `seed` gives the same papers" in issue("exam", monkeypatch, retire=True)


@pytest.mark.slow
def test_a_correction_leaves_a_late_student_the_data_that_they_were_given(project, monkeypatch):
    edit(ROSTER, "0043,", "0044,Late Arrival\n0043,")
    build("homework")
    given = Path("reports/private/homework/data/0044.csv").read_bytes()
    edit(HOMEWORK, "birds.slope", "birds.intercept")
    edit(CONFIG, "seed: 1", "seed: 2")
    with pytest.raises(InputError, match="The record lacks student 0044"):
        issue("homework", monkeypatch, correct=True)
    edit(CONFIG, "seed: 2", "seed: 1")
    issue("homework", monkeypatch, correct=True)
    assert Path("reports/private/homework/data/0044.csv").read_bytes() == given


@pytest.mark.slow
def test_a_questions_figures_pictures_and_hidden_numbers_are_no_prose(project, monkeypatch):
    picture = Path("templates/tree.svg")
    picture.write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="4"/></svg>')
    shown = """{{ models.trees.figure("scatter", caption="Trees.") }}

![A tree](tree.svg)

{% if not key %}Take 150 trees.{% endif %}
{{ true_false"""
    edit(WORKSHEET, "{{ true_false", shown)
    issue("worksheet", monkeypatch, correct=True)
    for file, old, new, said in (
        (WORKSHEET, "scatter", "residual_plot", "figures “scatter”, and now has “residual_plot”"),
        (WORKSHEET, "150 trees", "250 trees", "Question 2 printed 150, and now prints 250"),
        (picture, 'r="4"', 'r="2"', "Question 2 does not have the pictures that it had"),
    ):
        edit(file, old, new)
        refused(said, "worksheet", formats=["html"])
        edit(file, new, old)
    edit(WORKSHEET, 'caption="Trees."', 'caption="Cherry trees.", width=40')
    assert "matches its record" in build("worksheet", formats=["html"]).remarks


class Killed(BaseException):
    pass


@pytest.mark.slow
@pytest.mark.parametrize("builds_another", [False, True])
def test_what_a_killed_build_was_publishing_can_be_issued(built, tmp_path, monkeypatch, builds_another):
    def kill(_move, _number):
        raise Killed

    monkeypatch.chdir(shutil.copytree(built, tmp_path / "course"))
    edit(WORKSHEET, "n + 100", "n + 200")
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(transaction, "_make", kill)
        build("worksheet")
    if builds_another:
        build("exam")
    issue("worksheet", monkeypatch)
    [paper] = open_set(Path(), "worksheet").papers()
    assert paper.items[-1].answer == "231"
