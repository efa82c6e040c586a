"""Forms are found in any folder or zip, and each file that gives no responses is named."""

import io
import os
import zipfile

import pikepdf
import pytest
from filling import fill
from helpers import write
from marking.classroom import EXAM, ITEMS, PERSONAL, STUDENTS, WORKSHEET, notices_of, responses_of
from projects import new_project

from fitsheet.config.student import Student
from fitsheet.errors import InputError
from fitsheet.marking.collecting import bundles
from fitsheet.marking.collecting.collect import collect
from fitsheet.marking.collecting.matching import ClassList, sender_of
from fitsheet.record.papers import Paper
from fitsheet.results.stamp import STAMP_FIELD, Stamp

NORTH_SAID = ["0,5 cm", "B", "It  rises."]
SOUTH_SAID = ["1", "A", ""]
BOTH = {"0042": NORTH_SAID, "ab7": SOUTH_SAID}
FROM_NORTH = "Zoë North_11_assignsubmission_file_/"
FROM_SOUTH = "Sam South_12_assignsubmission_file/"


def form(holder, responses, typed_id="", **stamped):
    """The least PDF that is a filled-in form."""
    stamp = Stamp(**{"document": "homework", "kind": "student", "id": holder} | stamped)
    values = dict(zip((item.item_id for item in ITEMS), responses, strict=False))
    values |= {STAMP_FIELD: stamp.to_json(), "id": typed_id}
    pdf = pikepdf.new()
    fields = [
        pdf.make_indirect(
            pikepdf.Dictionary(Subtype=pikepdf.Name.Widget, FT=pikepdf.Name.Tx, T=name, V=value)
        )
        for name, value in values.items()
    ]
    pdf.add_blank_page().Annots = fields
    pdf.Root.AcroForm = pikepdf.Dictionary(Fields=fields)
    stream = io.BytesIO()
    pdf.save(stream)
    return stream.getvalue()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


NORTH = form("0042", NORTH_SAID)
SOUTH = form("ab7", SOUTH_SAID)


@pytest.fixture(params=["zip", "folder"])
def read(request, tmp_path):
    def read(files, students=STUDENTS, papers=PERSONAL):
        path = tmp_path / "handed-in"
        if request.param == "zip":
            path.write_bytes(zipped(files))
        else:
            path.mkdir()
            write(path, files)
        before = sorted(tmp_path.rglob("*"))
        collected = collect(path, students, papers, "homework")
        assert sorted(tmp_path.rglob("*")) == before
        return collected

    return read


@pytest.mark.parametrize(
    "files",
    [
        {FROM_NORTH + "0042.pdf": NORTH, FROM_SOUTH + "work.zip": zipped({"hw/final (2).PDF": SOUTH})},
        {"northzoë_3409_20849_hw.pdf": NORTH, "southsam_LATE_3410_20850_hw-1.pdf": SOUTH},
        {"a/b/c/no suffix": NORTH, "LATE.ZIP": zipped({FROM_SOUTH + "x.zip": zipped({"0042.pdf": SOUTH})})},
        {"n.pdf": NORTH, "s.pdf": SOUTH, "__MACOSX/._n.pdf": b"\0", ".DS_Store": b"\0", "x/Thumbs.db": b"\0"},
    ],
    ids=["moodle", "canvas", "nested", "clutter"],
)
def test_forms_are_found_under_any_names(read, files):
    collected = read(files)
    assert responses_of(collected) == BOTH
    assert collected.notices == []


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)}) if depth else NORTH


BAD_FILES = {
    "cut.pdf": (NORTH[:-200], "damaged", "cut short"),
    "empty.pdf": (b"", "damaged", "empty"),
    "printed.pdf": (form("0042", []), "flattened", "no fields"),
    "unsaved.pdf": (form("0042", ["", "", ""]), "other", "None of its fields is filled in"),
    "other.pdf": (form("0042", NORTH_SAID, document="quiz"), "other_paper", "a sheet of 'quiz'"),
    "copied.pdf": (form("ab7", NORTH_SAID), "other_paper", "is the sheet of student ab7"),
    "stranger.pdf": (form("99", NORTH_SAID), "unknown_id", "'99'"),
    "photo.JPG": (b"\xff\xd8\xff", "other", "not a PDF form"),
    "work.docx": (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "other", "not a PDF form"),
    "responses.csv": (b"id,1-1\nab7,9\n", "other", "not a PDF form"),
    "cut.zip": (zipped({"n.pdf": NORTH})[:-30], "damaged", "incomplete zip"),
    "empty.zip": (zipped({}), "damaged", "empty zip"),
    "deep.zip": (nested(6), "damaged", "more than 4 deep"),
    "many.zip": (zipped(dict.fromkeys(map(str, range(1001)), "")), "damaged", "over 1,000 files"),
    "swells.zip": (zipped({"n.pdf": bytes(2_000_000)}), "damaged", "over 100 times its size"),
    "bzip.zip": (zipped({"n.pdf": NORTH}, zipfile.ZIP_BZIP2), "damaged", "unusual method"),
    "altered.zip": (
        zipped({"n.pdf": NORTH}, zipfile.ZIP_STORED).replace(b"rises", b"falls"),
        "damaged",
        "within",
    ),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_named_with_its_student_and_stops_nobody_else(read, name):
    content, kind, words = BAD_FILES[name]
    collected = read({FROM_NORTH + name: content, FROM_SOUTH + "s.pdf": SOUTH})
    assert responses_of(collected) == {"ab7": SOUTH_SAID}
    (notice,) = collected.notices
    assert (notice.kind, notice.id) == (kind, "0042")
    assert notice.source.startswith(FROM_NORTH + name)
    assert words in notice.message


def test_a_sheet_of_other_data_is_not_marked(read):
    papers = [Paper(holder=paper.holder, items=ITEMS, editions=[{"data": "new"}]) for paper in PERSONAL]
    files = {
        "n.pdf": form("0042", NORTH_SAID, edition={"data": "old"}),
        "s.pdf": form("ab7", SOUTH_SAID, edition={"data": "new"}),
    }
    collected = read(files, papers=papers)
    assert list(responses_of(collected)) == ["ab7"]
    assert notices_of(collected) == [("other_paper", "0042")]


def test_a_student_cannot_pass_for_another_by_naming_a_folder(read):
    collected = read({FROM_NORTH + "x.zip": zipped({FROM_SOUTH + "s.pdf": SOUTH})})
    assert notices_of(collected) == [("other_paper", "0042"), ("missing", "ab7")]


def test_a_sender_whom_the_roster_does_not_know_is_named_if_their_name_is_quite_different(read):
    collected = read({"westwill_7_100_n.pdf": NORTH, "southsamuel_8_101_s.pdf": SOUTH})
    assert responses_of(collected) == BOTH
    assert notices_of(collected) == [("other", "0042")]


def test_two_forms_of_one_student_are_compared(read):
    later = form("0042", ["0.7", *NORTH_SAID[1:]])
    collected = read({"n.pdf": NORTH, "n2.pdf": later, "s.pdf": SOUTH, "copy of s.pdf": SOUTH})
    assert [submission.conflicts for submission in collected.submissions] == [{"1-1": ["0,5 cm", "0.7"]}, {}]
    assert collected.notices[0].source == "n.pdf, n2.pdf"


def test_one_sheet_from_two_senders_is_noticed_though_the_roster_has_only_ids(read):
    students = [Student(id=student.id, name="") for student in STUDENTS]
    collected = read({FROM_NORTH + "n.pdf": NORTH, FROM_SOUTH + "n.pdf": NORTH}, students)
    assert notices_of(collected) == [("other_paper", "0042"), ("missing", "ab7")]
    assert "Different people" in collected.notices[0].message


def test_files_beside_a_good_form_share_one_notice(read):
    extras = {FROM_NORTH + "work.R": b"lm()", FROM_SOUTH + "work.png": b"\x89PNG"}
    collected = read({FROM_NORTH + "n.pdf": NORTH, FROM_SOUTH + "s.pdf": SOUTH} | extras)
    (notice,) = collected.notices
    assert responses_of(collected) == BOTH
    assert all(name in notice.message for name in extras)


def test_an_item_with_no_field_is_not_taken_as_blank(read):
    collected = read({"n.pdf": form("0042", NORTH_SAID[:2]), "s.pdf": SOUTH})
    assert "2-written" not in collected.submissions[0].responses
    assert "response to 2-written" in collected.notices[0].message


@pytest.mark.parametrize(
    ("folder", "typed", "version", "found"),
    [
        ("", " 42", "B", "0042"),
        ("", "NORTH@example.edu", "B", "0042"),
        (FROM_NORTH, "", "B", "0042"),
        (FROM_NORTH, "0420", "B", "0042"),
        (FROM_NORTH, "ab7", "B", None),
        ("", "", "B", None),
        ("", "0042", "C", None),
    ],
)
def test_an_exam_is_known_by_its_typed_id_or_its_sender(read, folder, typed, version, found):
    collected = read({folder + "x.pdf": form(version, NORTH_SAID, typed, kind="version")}, papers=EXAM)
    assert [(each.id, each.version) for each in collected.submissions] == ([(found, "B")] if found else [])
    assert any(notice.source.endswith("x.pdf") for notice in collected.notices) == (not found)


def test_a_worksheet_needs_no_roster(read):
    files = {
        f"{index}.pdf": form("", NORTH_SAID, id, kind="handout") for index, id in enumerate(["k9", "a/b"])
    }
    collected = read(files, [], WORKSHEET)
    assert responses_of(collected) == {"k9": NORTH_SAID}
    assert notices_of(collected) == [("unknown_id", "")]


def test_answers_typed_from_a_photograph_join_the_forms(read):
    table = b"id,1-1,1-2,2-written\n42,1,A,No\nab7,,,\n"
    collected = read({"lms.zip": zipped({FROM_SOUTH + "s.pdf": SOUTH}), "Responses.csv": table})
    assert responses_of(collected) == {"0042": ["1", "A", "No"], "ab7": SOUTH_SAID}
    assert collected.notices == []


def test_a_table_alone_in_a_zip_is_read(read):
    assert list(responses_of(read({"Homework 3.csv": b"id,1-1\n42,1\n"}))) == ["0042"]


def test_nothing_handed_in_yet_is_no_error(read):
    assert notices_of(read({})) == [("missing", "0042"), ("missing", "ab7")]


def test_a_file_s_name_cannot_act_on_a_terminal(read):
    assert read({"\x1b[2J.txt": b"x"}).notices[0].source == "?[2J.txt"


def test_too_large_a_file_is_left_out(read, monkeypatch):
    monkeypatch.setattr(bundles, "MAX_FILE_BYTES", len(NORTH))
    collected = read({"0042.pdf": NORTH, "ab7.pdf": NORTH + b"\n"})
    assert notices_of(collected) == [("damaged", "ab7")]


def test_too_many_files_are_refused(read, monkeypatch):
    monkeypatch.setattr(bundles, "MAX_FILES", 2)
    with pytest.raises(InputError, match="handed-in: This holds over 2 files"):
        read({"a": b"", "b": b"", "c": b""})


def test_links_and_pipes_are_not_opened(tmp_path):
    write(tmp_path, {"elsewhere/n.pdf": NORTH, "in/s.pdf": SOUTH})
    (tmp_path / "in/folder").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "in/n.pdf").symlink_to(tmp_path / "elsewhere/n.pdf")
    os.mkfifo(tmp_path / "in/pipe")
    collected = collect(tmp_path / "in", STUDENTS, PERSONAL, "homework")
    assert [notice.source for notice in collected.notices] == ["folder", "n.pdf", "pipe", ""]


@pytest.mark.parametrize(("name", "message"), [("cut.zip", "Download it again"), ("absent", "no such file")])
def test_a_whole_bundle_that_cannot_be_read_is_an_error(tmp_path, name, message):
    (tmp_path / "cut.zip").write_bytes(zipped({"n.pdf": NORTH})[:-30])
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        collect(tmp_path / name, STUDENTS, PERSONAL, "homework")


@pytest.mark.parametrize(
    ("name", "id"),
    [
        ("Kim Lee_22_assignsubmission_file_", "2"),
        ("Kim Lee_23_assignsubmission_file_", None),
        ("Participant_23_assignsubmission_file_sheet.pdf", "3"),
        ("leekim_1_500_x.pdf", "1"),
        ("oneilljose_1_500_x.pdf", "3"),
        ("nobody_1_500_x.pdf", None),
    ],
)
def test_a_sender_is_found_by_name_and_namesakes_by_number(name, id):
    students = [
        Student(id="1", name="Kim Lee", participant="21"),
        Student(id="2", name="Kim Lee", participant="22"),
        Student(id="3", name="José O'Neill", participant="23"),
    ]
    assert ClassList(students).find_sender(sender_of(name)) == id


@pytest.mark.slow
def test_printed_sheets_come_back_with_their_responses(tmp_path_factory):
    template = """{{ m.table("data") }}{% question %}{{ numeric("Slope", m.slope) }}
    {{ choice("Up", "Down", correct="A") }}{% endquestion %}""".replace("    ", "")
    settings = "form: true, roster: data/roster.csv, variant: {rows: 8}"
    with new_project(tmp_path_factory) as build:
        reports = build(template, {"data/roster.csv": "id\n0042\nab7\n"}, formats=("pdf",), document=settings)
    papers = [Paper.load(path) for path in reports.parent.glob("results/variants/sheet/student-*/paper.json")]
    sheets = reports / "private/sheet/sheets"
    filled = {path.name: fill(path.read_bytes(), {"1-1": path.stem, "1-2": "B"}) for path in sheets.iterdir()}
    (reports / "in.zip").write_bytes(zipped(filled))

    collected = collect(reports / "in.zip", STUDENTS, papers, "sheet")
    assert responses_of(collected) == {"0042": ["0042", "B"], "ab7": ["ab7", "B"]}
    assert collected.notices == []
