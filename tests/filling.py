"""Fill in a sheet's form as a simple viewer would."""

import io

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
