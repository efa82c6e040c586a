"""Where the lines of a PDF break."""

import pypdfium2


def test_no_first_word_is_left_alone_on_its_line(build):
    # One of these fills the line to within the width of a space.
    sentences = [f"The {'wide word ' * 7}{'i' * count} **ends** here." for count in range(1, 60)]
    reports = build("\n\n".join(sentences), formats=["pdf"])
    with pypdfium2.PdfDocument(reports / "public/sheet.pdf") as pdf:
        lines = [line for page in pdf for line in page.get_textpage().get_text_range().splitlines()]
    assert sum(line.startswith("The wide word") for line in lines) == len(sentences)
