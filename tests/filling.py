"""Fill in a sheet's form as a simple viewer would."""

import io
from pathlib import Path

import pikepdf


def fill(pdf: bytes, responses: dict[str, str]) -> bytes:
    """Return a form with these responses, by item id or by a field's name, such as "id".

    A choice takes "B" or "True", a select-all "A, C", and "" leaves a field empty.
    """
    with pikepdf.open(io.BytesIO(pdf)) as form:
        fields = {str(field.T): field for field in form.Root.AcroForm.Fields}
        for name, response in responses.items():
            _fill_field(fields[name], response)
        form.Root.AcroForm.NeedAppearances = True
        filled = io.BytesIO()
        form.save(filled, deterministic_id=True)
    return filled.getvalue()


def field_names(pdf: bytes) -> list[str]:
    """Return the names of the fields that a student can fill in, in their order."""
    with pikepdf.open(io.BytesIO(pdf)) as form:
        return [str(field.T) for field in form.Root.AcroForm.Fields if str(field.T) != "_paper"]


def _fill_field(field, response):
    if "/FT" not in field:
        letters = response.replace(",", " ").split()
        assert set(letters) <= {str(box.T) for box in field.Kids}, response
        for box in field.Kids:
            _press(box, "Yes" if str(box.T) in letters else "")
    elif field.FT == "/Btn":
        _press(field, response)
    else:
        field.V = pikepdf.String(response)


def _press(field, state):
    field.V = pikepdf.Name(f"/{state or 'Off'}")
    buttons = field.get("/Kids", [field])
    assert any(field.V in button.AP.N for button in buttons), f"{field.T} has no button {state}"
    for button in buttons:
        button.AS = field.V if field.V in button.AP.N else pikepdf.Name.Off


EVERY_KIND = (Path(__file__).parent / "writers/form_template.md.j2").read_text()
# A response to each item of that template, in its order.
RESPONSES = {
    "sum": "4",
    "slope": "0,13 cm",
    "ci-lower": "-1.2e-3",
    "ci-upper": "< 0.001",
    "1-3": "Größe (a) \\ b",
    "1-written": "It rises.\nSo does the spread.",
    "2a-1": "B",
    "2b-1": "A, C",
    "2c-1": "False",
    "2d-1": "C",
    "2d-2": "A",
    "3-1": "1/2",
    "3-2": "31",
    "3-3": "32",
    "3-4": "south",
    "3-5": "33",
    "4-1": "41",
    "4-2": "42",
    "4-written": "Straight",
    "4-4": "44",
}
# As they are read back. A written answer with several places has the label of each.
READ_BACK = RESPONSES | {"4-written": "Shape, Reason: Straight"}
