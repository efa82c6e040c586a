"""The tree says what a document means, and a writer needs no HTML to walk it."""

import io
import json
import re

import pytest
from PIL import Image

from fitsheet.document import tree
from fitsheet.document.maths import portable_tex

EVERY_KIND_OF_NODE = r"""# Birds

## Reading

Some *stressed*, **important** and `coded` words, a [link](https://example.org/a "Tip")\
and a note.^[An aside.] See {{ ref("dots") }}, where $\hat y = \textit{fit}$ and n is {{ given(m.n) }}.

- Wing

3. Weight

> Quoted.

---

```r
lm(y ~ x)
```

{% callout "Careful" %}Boxed.{% endcallout %}

{% columns %}
{{ m.figure("points", id="dots") }}

{{ image("teal.png", "A teal box", width=40) }}
{% endcolumns %}

| Bird | Count |
|------|-------|
| Wren | two   |

{{ m.equation() }}

{{ m.printout("summary") }}

{{ page_break() }}

{% question "Sums" %}
{% part points=2 %}
{{ numeric("Sides of a hexagon", 6) }}
{{ choice("Ant", "Bee", correct="Bee") }}
{{ matching({"Cat": "purrs", "Dog": "barks"}) }}
{{ space(2) }}
{% answer %}Count them.{% endanswer %}
{% endpart %}
{% endquestion %}
"""


@pytest.fixture
def saved_key(build):
    png = io.BytesIO()
    Image.new("RGB", (40, 20), "teal").save(png, "PNG")
    reports = build(EVERY_KIND_OF_NODE, {"templates/teal.png": png.getvalue()})
    return reports.parent / "results/documents/sheet-key.json"


class LatexWriter:
    """Just enough of a writer to show that each node's type and fields say all that it needs."""

    COMMANDS = {
        "emphasis": "emph",
        "strong": "textbf",
        "code": "texttt",
        "list_item": "item",
        "bullet_list": "itemize",
        "quotation": "quote",
        "line_break": "newline",
        "rule": "hrule",
        "page_break": "newpage",
    }

    def __init__(self):
        self.kinds_seen = set()

    def write(self, nodes):
        return "".join(map(self.write_node, nodes))

    def write_node(self, node):
        self.kinds_seen.add(node.type_name)
        match node:
            case tree.Text() | tree.Value():
                return node.text
            case tree.Maths():
                return f"${portable_tex(node.tex)}$"
            case tree.Reference():
                return node.wording
            case tree.Link():
                return rf"\href{{{node.address}}}{{{self.write(node.body)}}}"
            case tree.NumberedList():
                return rf"\enumerate[{node.start}]{{{self.write(node.items)}}}"
            case tree.Image():
                return rf"\image[{node.width_percent:g}]{{{node.alt}}}"
        command = self.COMMANDS.get(node.type_name, node.type_name)
        return rf"\{command}{{{self.write(node.children)}}}"


def test_a_writer_that_knows_no_html_can_write_every_kind_of_node(saved_key):
    writer = LatexWriter()
    latex = writer.write([tree.Document.load(saved_key)])
    assert writer.kinds_seen == set(tree.NODE_TYPES) - {"marked_answer"}  # Only feedback has those.
    for expected in [
        r"\paragraph{Some \emph{stressed}, \textbf{important} and \texttt{coded} words, a ",
        r"\href{https://example.org/a}{link}\newline{}and a note.\footnote{An aside.} See Figure 1, where ",
        r"$\hat y = {\textit{fit}}$ and n is \given{8}.}",
        r"\itemize{\item{Wing}}\enumerate[3]{\item{Weight}}\quote{\paragraph{Quoted.}}\hrule{}",
        r"\image[40]{A teal box}",
        r"\table{BirdCountWrentwo}",
        r"\answer_line{Sides of a hexagon\blank{6}}",
        r"\solution{\paragraph{Count them.}}",
    ]:
        assert expected in latex


def strings_in(saved):
    """Each key and string of some JSON, apart from the contents of the SVG files that we drew."""
    if isinstance(saved, str):
        yield saved
    elif isinstance(saved, list):
        for item in saved:
            yield from strings_in(item)
    elif isinstance(saved, dict):
        yield from saved
        yield from strings_in([value for key, value in saved.items() if key != "svg"])


def test_the_saved_tree_holds_no_tag_or_entity(saved_key):
    strings = set(strings_in(json.loads(saved_key.read_text())))
    assert {"paragraph", "Quoted."} <= strings
    assert [text for text in strings if re.search(r"</?[a-z]+[ />]|&#?\w+;", text)] == []
    names_in_html = {"tag", "attributes", "class", "style", "href", "p", "em", "ul", "ol", "li", "br", "hr"}
    assert strings.isdisjoint(names_in_html)


def test_a_tree_is_the_same_after_saving(saved_key, tmp_path):
    tree.Document.load(saved_key).save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == saved_key.read_text()


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("*a* **b** `<c>`", "<p><em>a</em> <strong>b</strong> <code>&lt;c&gt;</code></p>"),
        ('[a](/u?b&c "d&e")', '<p><a href="/u?b&amp;c" title="d&amp;e">a</a></p>'),
        ("a\\\nb", "<p>a<br>b</p>"),
        ("- a\n- b", "<ul><li>a</li><li>b</li></ul>"),
        ("- a\n\n- b", "<ul><li><p>a</p></li><li><p>b</p></li></ul>"),
        ("1. a", "<ol><li>a</li></ol>"),
        ("0. a", '<ol start="0"><li>a</li></ol>'),
        ("> a\n\n---", "<blockquote><p>a</p></blockquote><hr>"),
    ],
)
def test_a_page_has_the_html_that_commonmark_specifies(build, markdown, html):
    page = (build(markdown) / "public/sheet.html").read_text()
    assert f"{html}</main>" in page.replace("\n", "")
