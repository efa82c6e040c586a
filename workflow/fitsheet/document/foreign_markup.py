"""Honour or refuse the markup that authors paste from R Markdown and Quarto.

This reads a template's own text before Jinja does, so it knows each line and never sees a value from the
data. Whatever it rewrites keeps its number of lines.
"""

import re
from collections.abc import Collection

from fitsheet.document import maths
from fitsheet.document.sources import STRING, TAG
from fitsheet.document.text import BRACE_SEPARATOR, protect
from fitsheet.errors import InputError

_NOT_RUN = "Code in a template is not run."
_FOR_RESULTS = 'For results, write {{ m.table("coefficients") }}, {{ m.figure() }} or the like.'
_TO_HIDE = "Put a note to yourself in {# ... #}, and what only the key shows in {% answer %}."
_FOR_TABLES = 'Write a table with | between its cells, or use {{ table(header, rows, caption="...") }}.'
_FOR_IMAGES = 'Write ![what it shows](file.png), or {{ image("my file.png", "what it shows", width=50) }}.'
# What is always refused, by the name of its pattern.
_REFUSALS = {
    "inline_code": f"{_NOT_RUN} Print a value with {{{{ ... }}}}, as in {{{{ m.slope }}}}. "
    "To show this as code, put it between double backticks.",
    "chunk_option": f"{_NOT_RUN} Remove this chunk option, and the code that it is for.",
    "stray_chunk": f"{_NOT_RUN} To show it, start a line with ```r alone. Otherwise remove it.",
    "title_block": "Write the title as # Title, and any author or date on a line below it.",
    "citation": "There is no bibliography. Write the citation out, or put it in a footnote: ^[Smith, 2020]. "
    "For the sign itself, write \\@.",
    "bookdown_reference": 'Give the table or figure id="name", and refer to it with {{ ref("name") }}.',
    "hidden_html": f"HTML is shown as text, so this would hide nothing. {_TO_HIDE}",
    "pause": "A page has no pauses. Remove this line, or start a new page with {{ page_break() }}.",
    "colon_line": "A line cannot start with a colon. Write a definition as **Term.** Its meaning. "
    'For a caption, use {{ table(header, rows, caption="...") }}.',
    "table_rule": f"This kind of table cannot be read. {_FOR_TABLES}",
    "automatic_number": "Number the items of a list as 1., 2. and so on, or use {% question %}.",
    "struck": "Words cannot be struck out. Remove them, or put them in {# ... #}.",
    "latex": "This LaTeX is outside a formula. Use Markdown, {{ space(3) }} for room, or put it between $.",
}
_CALLOUT_KINDS = {
    "callout-note": "note",
    "callout-tip": "note",
    "callout-warning": "warning",
    "callout-caution": "warning",
    "callout-important": "warning",
}
# Headings have no numbers anyway.
_UNNUMBERED = {"-", ".unnumbered"}
_BYLINE_KEYS = ("subtitle", "author", "date")
_SHOWN_ONLY = {("eval", "false"), ("eval", "f"), ("echo", "true"), ("echo", "t")}

# A block starts a line, perhaps within a quotation or a list, or follows one of Jinja's tags.
_START = r"(?:^|(?<=[%#]\}))[ \t>]*+"
_END = r"[ \t]*(?=$|\{%)"
_END_OF_OUR_BLOCK = r"\{%\W*end(?:question|part|answer|callout|columns|notes|slides)\b"
_ID = r"[A-Za-z](?:[\w:.-]*\w)?"
_ATTRIBUTE = rf"""(?:[#.]{_ID}|[a-z][\w-]{{2,}}=(?:"[^"\n]*"|'[^'\n]*'|[^\s{{}}]+)|-)"""
_ATTRIBUTES = rf"\{{ *{_ATTRIBUTE}(?:,? +{_ATTRIBUTE})* *\}}"
_IMAGE = r"!\[(?P<alt>(?:[^\[\]]|\[[^\[\]]*\])*+)\]"
_CROSS_REFERENCE = r"(?i:fig|tbl|sec|eq)-[\w-]*\w"
_LATEX_COMMANDS = (
    r"(?:text(?:bf|it|tt|sc|color)|emph|underline|(?:sub)*section|cite[pt]?|footnote|[vh]space|input|href|url"
    r"|includegraphics|usepackage|documentclass)\*?[{\[]"
    r"|(?:noindent|(?:big|med|small)skip|[vh]fill|maketitle|tableofcontents|centering|newline|pause)(?![\w\\.])"
)
# Each is tried in turn. Those that start a block:
_BLOCKS = {
    "fence": r"(?:(?:[-*+]|\d+[.)]) +)?(?P<ticks>`{3,}+|~{3,}+)(?P<info>[^`\n]*)\n"
    rf"(?P<lines>.*?)(?:{_START}(?P=ticks)[`~]*(?=[ \t]*(?:$|\{{[%#]))|(?={_END_OF_OUR_BLOCK})|\Z)",
    "front_matter": r"---[ \t]*\n(?=(?:#[^\n]*\n|\n)*[\w-]+:)(?P<yaml>.*?\n)[ \t]*(?:---|\.\.\.)[ \t]*$",
    "div": r"(?:[-*+] +)?:{3,}+(?P<div_attributes>(?:(?!\{%)[^\n])*)"
    r"(?P<div_heading>\s*\n[ \t]*#{1,6} +(?P<div_title>[^\n]+))?",
    "title_block": r"\A% \S",
    "chunk_option": r"#\| *[\w.-]+ *[:=]",
    "pause": rf"\. \. \.{_END}",
    "colon_line": r"(?<!\}): +\S",
    "table_caption": r"Table: ",
    "table_rule": rf"(?:\+[-=:]{{2,}}[-=:+]*\+|-{{3,}}(?: +-{{3,}})+){_END}",
    "automatic_number": r"(?:#\.|\(@[\w-]*\)) ",
}
# And those within a line:
_INLINES = {
    "html_comment": r"<!--.*?(?:-->|\Z)",
    "raw": r"\{%-?\s*raw\b.*?endraw\s*-?%\}",
    "span": rf"(?<=[\])`])(?:{_ATTRIBUTES}|\{{=\w+\}})",
    "attributes": _ATTRIBUTES,
    "comment": r"\{#.*?#\}",
    "shortcode": r"\{\{<\s*(?P<shortcode_name>[\w-]*).*?>\}\}",
    "tag": TAG,
    "stray_chunk": r"```+ *\{[A-Za-z][^`\n]*\}[ \t]*$",
    "inline_code": r"""`(?:r +(?:[\w("'.#]|[-!][\w(])|\{[A-Za-z]\w*\} +\S)[^`]*`""",
    "code": r"(?P<backticks>`++)(?:[^\n]|\n(?![ \t>]*(?:\n|```|:::)))+?(?<!`)(?P=backticks)(?!`)",
    "page_break": r"\\(?:newpage|pagebreak|clearpage)(?![\w\\.])(?:\{\})?",
    "formula": rf"(?:{maths.PATTERN})(?:[ \t]*\{{#(?P<equation_id>{_ID})\}})?",
    "bookdown_reference": r"\\@ref\(",
    "latex": rf"\\(?:{_LATEX_COMMANDS})",
    "escape": r"\\.",
    "image": rf"(?={_IMAGE}(?P<target>\((?:[^()\n]|\([^()\n]*\))*+\)| ?\(|\[[^\]\n]*\]|(?<=\]\])))"
    rf"(?:!(?P<image_rest>\[(?P=alt)\](?P=target)(?P<image_attributes>{_ATTRIBUTES}))?)",
    "address": r"(?<=\])\([^\s()]*\)|(?<=\w:)//[^\s<>{}]+",
    "cross_reference": rf"\[@(?P<bracketed>{_CROSS_REFERENCE})\]|(?<![\w./])@(?P<bare>{_CROSS_REFERENCE})",
    "citation": r"\[(?:[^\[\]\n]{0,80}[ ;])?-?@[A-Za-z_][^\[\]]*\](?![(\[])"
    r"|(?<![^\s(])@[A-Za-z][\w:-]*\d\d[a-z]*\b(?![@\]]|\.\w)",
    "hidden_html": r"<(?:details\b|\w+\s[^<>]*"
    r"(?:class=[\"']?[^<>=]*\b(?:notes|hidden)\b|display: *none|\shidden\b))",
    "struck": r"~~[^\s~][^~\n]*(?<!\s)~~",
    "script": r"(?<=[\w)*])(?P<script_sign>[~^])"
    r"(?P<script_text>[-+−]?[^\W_]+(?:[.,/][^\W_]+)*)(?P=script_sign)",
}
_MARKUP = re.compile(
    "{start}(?:{blocks})|(?=[<{{`\\\\$!(/\\[@~^])(?:{inlines})".format(
        start=_START,
        blocks="|".join(f"(?P<{name}>{pattern})" for name, pattern in _BLOCKS.items()),
        inlines="|".join(f"(?P<{name}>{pattern})" for name, pattern in _INLINES.items()),
    ),
    re.DOTALL | re.MULTILINE,
)
# Nothing can be rewritten within quotes or {% raw %}, so there these kinds are checked and the rest are text.
_CHECKED_IN_QUOTES = ("inline_code", "citation", "bookdown_reference", "span", "cross_reference")
_CHECKED_IN_RAW = ("inline_code", "fence", "div", "hidden_html")
_FRONT_MATTER_KEY = re.compile(r"\s*(title|author|output|format|params|execute|bibliography):")
_HIDES_CODE = re.compile(r"(?i)\b(echo|include) *[:=] *f(alse)?\b")
_OPTION_LINES = re.compile(r"(?:[ \t>]*#\|[^\n]*\n)*")
# In code, a comment that is closed there is still Jinja's.
_BRACE_IN_CODE = re.compile(r"(?s)(?P<comment>\{#\s.*?#\}|\{#[^{}]*#\})|\{(?=#|\{+<|<)")


def translate(source: str, label: str) -> str:
    """Return a template with foreign markup in our own terms, or raise InputError at its line."""
    translator = _Translator(source, label)
    text = translator.rewrite(0, len(source))
    if translator.open_callouts:
        raise translator.refusal(
            "This callout is never closed. End it with :::", translator.open_callouts[-1]
        )
    return text


class _Translator:
    """Has a method for each kind of markup that may be honoured, named as its pattern is."""

    def __init__(self, source: str, label: str) -> None:
        self.source = source
        self.label = label
        # Where each starts.
        self.open_callouts: list[int] = []

    def refusal(self, problem: str, position: int) -> InputError:
        line = self.source.count("\n", 0, position) + 1
        return InputError(problem, f"{self.label}, line {line}")

    def rewrite(self, start: int, end: int) -> str:
        """Return a stretch of the source, translated."""
        pieces = []
        for match in _MARKUP.finditer(self.source, start, end):
            kind = str(match.lastgroup)
            text = self._translation(match)
            lost_lines = match[kind].count("\n") - text.count("\n")
            pieces += [self.source[start : match.start(kind)], text, "\n" * lost_lines]
            start = match.end()
        return "".join(pieces) + self.source[start:end]

    def _translation(self, match: re.Match[str]) -> str:
        kind = str(match.lastgroup)
        if kind in _REFUSALS:
            raise self.refusal(_REFUSALS[kind], match.start())
        method = getattr(self, f"_{kind}", None)
        return method(match) if method else match[kind]

    def _check(self, start: int, end: int, kinds: Collection[str], advice: str) -> None:
        """Refuse any markup of these kinds in a stretch that cannot be rewritten."""
        for match in _MARKUP.finditer(self.source, start, end):
            if match.lastgroup not in kinds:
                continue
            if self._translation(match).replace(BRACE_SEPARATOR, "") != match[str(match.lastgroup)]:
                raise self.refusal(advice, match.start())

    def _tag(self, match: re.Match[str]) -> str:
        advice = 'Join a reference to quoted text with ~, as in "See " ~ ref("fig-name").'
        for quoted in re.finditer(STRING, match[0]):
            start = match.start() + quoted.start() + 1
            self._check(start, start + len(quoted[0]) - 2, _CHECKED_IN_QUOTES, advice)
        return match[0]

    def _raw(self, match: re.Match[str]) -> str:
        start = self.source.index("%}", match.start()) + 2
        self._check(start, match.end(), _CHECKED_IN_RAW, "Move this out of the {% raw %} block.")
        return match[0]

    def _code(self, match: re.Match[str]) -> str:
        return _as_code(match[0])

    def _fence(self, match: re.Match[str]) -> str:
        """A chunk that is shown and not run is a listing. Any other has output that would be lost."""
        info = match["info"].strip()
        option_lines = _OPTION_LINES.match(match["lines"])[0]  # type: ignore[index]
        if not re.match(r"\{(?![{%])", info):
            is_about_markup = info.lower() in ("markdown", "md", "rmd", "qmd", "text")
            if _HIDES_CODE.search(info + option_lines) and not is_about_markup:
                problem = f"A listing is always shown. Remove the option, or the listing. {_TO_HIDE}"
                raise self.refusal(problem, match.start())
            return _as_code(match["fence"])
        if info.startswith("{="):
            problem = "A raw block cannot reach every format. Write it in Markdown, with formulas between $$."
            raise self.refusal(problem, match.start())

        chunk = re.fullmatch(r"\{ *(?P<dot>\.?)(?P<language>\w+)(?P<options>.*)\}", info)
        written = f"{chunk['options']}\n{option_lines}" if chunk else ""
        options = re.findall(r"([\w.-]+) *[:=] *([^\s,]*)", written.lower())
        options = [option for option in options if option[0] != "label"]
        is_not_run = chunk and (chunk["dot"] or any(name == "eval" for name, _ in options))
        has_classes = chunk and re.search(r"\s\.\w", chunk["options"])
        if not chunk or not is_not_run or has_classes or not _SHOWN_ONLY.issuperset(options):
            problem = f"{_NOT_RUN} To show it, open the block with ```r alone. Otherwise remove it."
            raise self.refusal(f"{problem} {_FOR_RESULTS}", match.start())
        opening = self.source[match.start("fence") : match.end("ticks")]
        rest = self.source[match.start("lines") + len(option_lines) : match.end()]
        return f"{opening}{chunk['language']}{_hidden_lines(option_lines)}\n{_as_code(rest)}"

    def _front_matter(self, match: re.Match[str]) -> str:
        above = re.sub(rf"(?s)\{{#.*?#\}}|<!--.*?-->|{TAG}", "", self.source[: match.start()])
        may_be_prose = above.strip() or match["yaml"].startswith("\n")
        if may_be_prose and not _FRONT_MATTER_KEY.match(match["yaml"]):
            # It is only a rule above some text.
            return "---" + self.rewrite(match.start("front_matter") + 3, match.end())
        fields = self._fields(match)
        lines = [f"# {fields['title']}"] if "title" in fields else []
        byline = " · ".join(fields[key] for key in _BYLINE_KEYS if fields.get(key))
        return "\n".join([*lines, byline])

    def _fields(self, match: re.Match[str]) -> dict[str, str]:
        # Few templates have front matter.
        import yaml

        start = match.start("yaml")
        try:
            root = yaml.compose(match["yaml"], yaml.BaseLoader)
        except yaml.YAMLError:
            root = None
        if not isinstance(root, yaml.MappingNode):
            raise self.refusal("This front matter cannot be read. Write the title as # Title.", match.start())
        fields = {}
        for key, value in root.value:
            position = start + key.start_mark.index
            if key.value not in ("title", *_BYLINE_KEYS):
                problem = (
                    f"Front matter can give a title, subtitle, author and date, but not '{key.value}'. "
                    "Remove it. Settings belong in config/config.yaml, and --format chooses HTML or PDF."
                )
                raise self.refusal(problem, position)
            items = value.value if isinstance(value, yaml.SequenceNode) else [value]
            if not all(isinstance(item, yaml.ScalarNode) for item in items):
                raise self.refusal(f"Write the {key.value} as plain text.", position)
            text = " ".join(", ".join(item.value for item in items).split())
            if key.value == "date" and text in ("today", "now", "last-modified", r"\today"):
                raise self.refusal("Write the date out, so that every build gives the same page.", position)
            try:
                fields[key.value] = translate(text, self.label)
            except InputError as error:
                raise self.refusal(error.message, position) from None
        return fields

    def _div(self, match: re.Match[str]) -> str:
        written = match["div_attributes"].strip(" \t:")
        heading = self.rewrite(*match.span("div_heading")) if match["div_heading"] else ""
        if not written:
            if not self.open_callouts:
                raise self.refusal("This ::: closes nothing. Remove it.", match.start())
            self.open_callouts.pop()
            return "{% endcallout %}" + heading

        attributes = _read_attributes(written if "{" in written else f".{written}")
        name = next((name for name in _CALLOUT_KINDS if f".{name}" in attributes), None)
        if name is None and ".notes" in attributes:
            problem = (
                "Slides have no speaker's notes. Put what is for the lecture notes alone, which students "
                "can read, in {% notes %}, and what is for the slides alone in {% slides %}."
            )
            raise self.refusal(f"{problem} {_TO_HIDE}", match.start())
        if name is None:
            problem = "Only a callout can stand between ::: lines. For columns, use {% columns %}."
            raise self.refusal(f"{problem} {_TO_HIDE}", match.start())
        unknown = [key for key in attributes if key not in (f".{name}", "title")]
        if unknown:
            problem = f"A callout has a kind and a title, and is always open. Remove '{unknown[0]}'."
            raise self.refusal(f"{problem} {_TO_HIDE}", match.start())
        self.open_callouts.append(match.start())
        title = attributes.get("title", name.removeprefix("callout-").capitalize())
        if heading and "title" not in attributes:
            title = self.rewrite(*match.span("div_title"))
            heading = ""
        opening = f'{{% callout callout_title, kind="{_CALLOUT_KINDS[name]}" %}}'
        return f"{{% set callout_title %}}{title}{{% endset %}}{opening}{heading}"

    def _ends_a_heading(self, match: re.Match[str]) -> bool:
        before = self.source[: match.start()].rpartition("\n")[2]
        after = self.source[match.end() :]
        if re.search(rf"{_START}#{{1,6}} ", before):
            return bool(re.match(rf"(?m)(?: +#+)?{_END}", after))
        return bool(re.match(r" *\n *(=+|-+) *(\n|$)", after))

    def _span(self, match: re.Match[str]) -> str:
        if self._ends_a_heading(match) and self.source[match.start() - 1] != "]":
            return self._attributes(match)
        problem = "Words cannot have attributes. Use *emphasis* or **bold**, or remove the braces."
        raise self.refusal(f"{problem} {_TO_HIDE}", match.start())

    def _attributes(self, match: re.Match[str]) -> str:
        attributes = _read_attributes(match[0])
        if not self._ends_a_heading(match):
            if "#" not in attributes:
                return match[0]
            problem = (
                "{# starts a comment, which #} must end. Only a heading, an image or a displayed formula "
                'takes {#id}. Give a table or a question id="name".'
            )
            raise self.refusal(problem, match.start())
        unknown = [key for key in attributes if key != "#" and key not in _UNNUMBERED]
        if unknown:
            problem = f"A heading takes only an id, as in {{#methods}}. Remove '{unknown[0]}'."
            raise self.refusal(f"{problem} {_TO_HIDE}", match.start())
        return f"{{{BRACE_SEPARATOR}#{protect(attributes['#'])}}}" if "#" in attributes else ""

    def _image(self, match: re.Match[str]) -> str:
        # The Markdown parser is slow to load, and most plans do not need it.
        from fitsheet.document.markdown import images_in

        target = match["target"]
        if target.startswith("["):
            is_defined = f"[{target[1:-1] or match['alt']}]:".casefold() in self.source.casefold()
            if is_defined and not match["image_rest"]:
                return match[0]
        file = next(images_in("![a]" + re.sub(rf"(?s){TAG}", "x", target)), None)
        if not file:
            raise self.refusal(f"Markdown cannot read this image. {_FOR_IMAGES}", match.start())
        if not match["image_rest"]:
            return match[0]

        attributes = _read_attributes(match["image_attributes"])
        if attributes.get("fig-align") == "center":
            del attributes["fig-align"]
        width = re.fullmatch(r"(\d+(?:\.\d+)?)%", attributes.get("width", "0%"))
        if not width or attributes.keys() - {"#", "width", "fig-alt"} or "{{" in target:
            problem = "An image takes an #id, a fig-alt and a width as a percentage, and nothing else."
            raise self.refusal(f"{problem} {_FOR_IMAGES}", match.start())
        words = self.rewrite(*match.span("alt"))
        is_figure = "#" in attributes or "fig-alt" in attributes
        arguments = [
            _quoted(file),
            _quoted(attributes["fig-alt"]) if "fig-alt" in attributes else "image_words",
            "image_words" if is_figure else '""',
            width[1],
            _quoted(attributes["#"]) if "#" in attributes else "none",
        ]
        return f"{{% set image_words %}}{words}{{% endset %}}{{{{ image({', '.join(arguments)}) }}}}"

    def _formula(self, match: re.Match[str]) -> str:
        if not match["equation_id"]:
            return match[0]
        if not match["double_dollars"]:
            raise self.refusal("Only a formula between $$ can have an id.", match.start("equation_id"))
        return f"$${match['double_dollars']}\\label{{{match['equation_id']}}}$$"

    def _cross_reference(self, match: re.Match[str]) -> str:
        id = match["bracketed"] or match["bare"]
        # A capital only asks for a capital in the label.
        id = id[0].lower() + id[1:]
        reference = f'{{{{ ref("{id}") }}}}'
        return f"Equation {reference}" if id.startswith("eq-") else reference

    def _shortcode(self, match: re.Match[str]) -> str:
        if match["shortcode_name"] == "pagebreak":
            return self._page_break(match)
        problem = 'There are no shortcodes. Use {% include "file.md.j2" %}, {{ course.title }} or a link.'
        raise self.refusal(problem, match.start())

    def _page_break(self, match: re.Match[str]) -> str:
        return "{{ page_break() }}"

    def _table_caption(self, match: re.Match[str]) -> str:
        line_above = self.source[: match.start()].rstrip().rpartition("\n")[2]
        line_below = self.source[match.end() :].partition("\n")[2].lstrip()
        if line_above.endswith("|") or line_below.startswith("|"):
            raise self.refusal(f"A Markdown table has no caption. {_FOR_TABLES}", match.start())
        return match["table_caption"]

    def _script(self, match: re.Match[str]) -> str:
        sign = "^" if match["script_sign"] == "^" else "_"
        return rf"\({{}}{sign}{{\text{{{match['script_text']}}}}}\)"


def _read_attributes(written: str) -> dict[str, str]:
    """The values by their keys. An id has the key "#", and a class is a key that keeps its dot."""
    attributes = {}
    for attribute in re.findall(_ATTRIBUTE, written):
        if attribute.startswith("#"):
            attributes["#"] = attribute[1:]
        else:
            key, _, value = attribute.partition("=")
            attributes[key] = value[1:-1] if value.startswith(('"', "'")) else value
    return attributes


def _as_code(code: str) -> str:
    """Keep Jinja from taking an id for a comment, or a shortcode for a value."""
    return _BRACE_IN_CODE.sub(lambda match: match["comment"] or "{" + BRACE_SEPARATOR, code)


def _hidden_lines(text: str) -> str:
    """A comment with as many lines as this text."""
    return "{#" + "\n" * text.count("\n") + "#}"


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '\\"') + '"'
