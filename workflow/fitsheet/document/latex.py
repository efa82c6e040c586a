"""The LaTeX that authors type, reduced to a form that our parser and an LMS's MathJax read alike."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from fitsheet.errors import InputError

MOST_EXPANSIONS, MOST_CHARACTERS = 2000, 50_000
_TOKEN = re.compile(r"(?s)\\[A-Za-z]+|\\.|.")
SIZES = {"tiny": 0.5, "scriptsize": 0.7, "footnotesize": 0.8, "small": 0.9, "normalsize": 1.0}
SIZES |= {"large": 1.2, "Large": 1.44, "LARGE": 1.73, "huge": 2.07, "Huge": 2.49}
_TEXT_FONTS = dict.fromkeys(("text", "mbox", "hbox", "textrm", "textnormal", "textup", "textmd"), "text")
_TEXT_FONTS |= {"emph": "textit"} | {name: name for name in ("textit", "textbf", "textsf", "texttt")}
_TEXT_SWITCHES = {"bf": "textbf", "it": "textit", "rm": "text", "sf": "textsf", "tt": "texttt"}
# Each environment that makes a displayed equation, and the one that lays out its rows.
DISPLAYS = dict.fromkeys(("align", "alignat", "flalign", "eqnarray"), "aligned")
DISPLAYS |= dict.fromkeys(("gather", "multline"), "gathered") | {"equation": "", "displaymath": ""}
DEFINERS = ("newcommand", "renewcommand", "providecommand", "DeclareMathOperator", "def")
_GREEK = "alpha beta gamma delta epsilon eta theta kappa lambda mu nu pi rho sigma tau phi chi psi omega"


class Macro(NamedTuple):
    body: str
    parameters: int = 0
    # Of an optional first argument.
    default: str | None = None


# Synonyms from common packages.
_BUILT_IN = {
    **dict.fromkeys(("bm", "pmb", "mathbfit"), Macro(r"\boldsymbol{#1}", 1)),
    **dict.fromkeys(("dotsb", "dotsm", "dotsi"), Macro(r"\cdots")),
    **dict.fromkeys(("dotsc", "dotso"), Macro(r"\ldots")),
    **dict.fromkeys(("ensuremath", "mathnormal"), Macro("{#1}", 1)),
    **{f"up{name}": Macro(rf"\mathrm{{\{name}}}") for name in _GREEK.split()},
    "substack": Macro(r"\begin{subarray}{c}#1\end{subarray}", 1),
    "cr": Macro(r"\\"),
    "colon": Macro(r"{:}\;"),
    "euro": Macro(r"\text{€}"),
    "degree": Macro(r"^{\circ}"),
    "dprime": Macro(r"\prime\prime"),
}


@dataclass
class Row:
    tex: str
    is_numbered: bool = False
    # The author's own number, and the name that refers to it.
    tag: str | None = None
    label: str | None = None


class _Tokens:
    """A stack, so that a macro's body can be put back to be read."""

    def __init__(self, tex: str) -> None:
        self.rest: list[str] = _TOKEN.findall(tex)[::-1]

    def __iter__(self) -> Iterator[str]:
        while self.rest:
            yield self.rest.pop()

    def take(self, token: str) -> bool:
        while self.rest[-1:] == [" "]:
            self.rest.pop()
        return self.rest[-1:] == [token] and bool(self.rest.pop())

    def until(self, end: str) -> str:
        depth, taken = 0, list[str]()
        for token in self:
            if token == end and not depth:
                return _joined(taken)
            depth += (token == "{") - (token == "}")
            taken.append(token)
        raise InputError("its braces do not pair up" if end == "}" else f"a {end} is missing")

    def argument(self, command: str) -> str:
        if self.take("{"):
            return self.until("}")
        if not self.rest or self.rest[-1] in "}&":
            raise InputError(f"{command} lacks an argument")
        return self.rest.pop()

    def option(self) -> str | None:
        return self.until("]") if self.take("[") else None


def _joined(pieces: list[str]) -> str:
    """A letter must not run into the command before it."""
    return "".join(
        f"{piece} " if following[:1].isalpha() and re.search(r"\\[A-Za-z]+$", piece) else piece
        for piece, following in zip(pieces, [*pieces[1:], ""], strict=False)
    )


class Macros:
    """A definition holds for the rest of its document."""

    def __init__(self) -> None:
        self.known = dict(_BUILT_IN)

    def expand(self, tex: str) -> str:
        tokens, done, count = _Tokens(tex), [], 0
        for token in tokens:
            if token[1:] in DEFINERS:
                self._define(token, tokens)
            elif macro := self.known.get(token[1:]):
                if (count := count + 1) > MOST_EXPANSIONS or len(tokens.rest) > MOST_CHARACTERS:
                    raise InputError(f"{token} expands without end")
                tokens.rest += _Tokens(_called(macro, token, tokens)).rest
            else:
                done.append(token)
        return _joined(done).strip()

    def _define(self, command: str, tokens: _Tokens) -> None:
        star = "*" * tokens.take("*")
        if not re.fullmatch(r"\\[A-Za-z]+", name := tokens.argument(command).strip()):
            raise InputError(f"{command} needs a name such as \\SE")
        if command == r"\DeclareMathOperator":
            macro = Macro(rf"\operatorname{star}{{{tokens.argument(command)}}}")
        elif command == r"\def":
            parameters = 0
            while tokens.take("#") and tokens.take(str(parameters + 1)):
                parameters += 1
            macro = Macro(tokens.argument(command), parameters)
        else:
            number, default = tokens.option() or "0", tokens.option()
            if not re.fullmatch(r"\d", number):
                raise InputError(f"{name} needs from 0 to 9 arguments")
            macro = Macro(tokens.argument(command), int(number), default)
        if any(int(each) > macro.parameters for each in re.findall(r"(?<!\\)#(\d)", macro.body)):
            raise InputError(f"{name} uses more arguments than it declares")
        if command != r"\providecommand" or name[1:] not in self.known:
            self.known[name[1:]] = macro


def _called(macro: Macro, name: str, tokens: _Tokens) -> str:
    arguments = []
    if macro.default is not None:
        arguments.append(macro.default if (given := tokens.option()) is None else given)
    arguments += (tokens.argument(name) for _ in range(macro.parameters - len(arguments)))
    pieces = re.split(r"(?<!\\)#(\d)", macro.body)
    pieces[1::2] = [arguments[int(index) - 1] for index in pieces[1::2]]
    return _joined([piece for piece in pieces if piece])


def simplified(tex: str) -> str:
    """With plain text in each \\text, since MathJax reads no command there."""
    tokens, done = _Tokens(tex.replace("{split}", "{aligned}")), list[str]()
    for token in tokens:
        if token[1:] in _TEXT_FONTS:
            done.append(f"{{{_words(tokens.argument(token), _TEXT_FONTS[token[1:]])}}}")
        elif token == "%" and not re.search(r"[\d)}] ?$", "".join(done[-2:])):
            raise InputError("% would hide the rest of it. Write \\% for a percent sign")
        elif token == "\\\\" and tokens.take("["):
            tokens.until("]")  # The rows are spaced evenly.
            done.append(token)
        else:
            done.append("\\%" if token == "%" else token)
    return _joined(done)


def _words(text: str, font: str) -> str:
    tokens, done, run = _Tokens(text), list[str](), ""
    for token in tokens:
        if token in ("~", "\\ ") or token[0] not in "\\{$%&#_^":
            run += token if len(token) == 1 and token != "~" else " "
            continue
        done += [rf"\{font}{{{run}}}"] * bool(run)
        name, run = token[1:], ""
        if token == "{" or name in _TEXT_FONTS:
            inner = tokens.until("}") if token == "{" else tokens.argument(token)
            done.append(f"{{{_words(inner, _TEXT_FONTS.get(name, font))}}}")
        elif token in ("$", "\\("):
            done.append(f"{{{simplified(tokens.until('$' if token == '$' else chr(92) + ')'))}}}")
        elif name in _TEXT_SWITCHES or name in SIZES:
            tokens.take("")
            font = _TEXT_SWITCHES.get(name, font)
            done += [token] * (name in SIZES)
        elif (name or token) in "%&#_${},;" or name in ("quad", "qquad", "ldots", "dots"):
            done.append(f"\\{name or token}")
        else:
            raise InputError(f"{token} cannot stand in text. Close the \\text before it")
    return _joined([*done, rf"\{font}{{{run}}}" * bool(run)])


def rows_of(tex: str, display: bool) -> tuple[list[Row], str]:
    """The rows of a formula, and the environment that lays out several."""
    whole = re.fullmatch(rf"(?s)\\begin\{{(({'|'.join(DISPLAYS)})\*?)\}}(.*)\\end\{{\1\}}", tex)
    if stray := re.search(rf"\\begin\{{({'|'.join(DISPLAYS)})\*?\}}", whole[3] if whole else tex):
        raise InputError(f"{stray[1]} must be the whole formula. Inside one, use aligned or gathered")
    name, tex = (whole[2], whole[3]) if whole else ("", tex)
    tex = re.sub(r"^\s*\{\d\}", "", tex) if name == "alignat" else tex
    is_numbered = bool(whole and "*" not in whole[1] and name != "displaymath")
    rows, cells, depth, has_columns = [Row("", is_numbered)], list[str](), 0, False
    tokens = _Tokens(tex)
    for token in tokens:
        depth += (token in ("{", r"\begin")) - (token in ("}", r"\end"))
        row = rows[-1]
        if token in (r"\tag", r"\label") and depth:
            raise InputError(f"{token} belongs to a whole equation. Put it outside the braces or environment")
        if token == r"\tag":
            brackets = "{}" if tokens.take("*") else "({})"
            row.is_numbered, row.tag = True, brackets.format(tokens.argument(token))
        elif token == r"\label":
            row.label = tokens.argument(token)
        elif token in (r"\nonumber", r"\notag"):
            row.is_numbered = False
        elif token == "\\\\" and not depth:
            row.tex, cells = _joined(cells), []
            rows.append(Row("", is_numbered))
        elif not (token == "&" and not depth and name == "eqnarray" and "&" in cells):
            has_columns |= token == "&" and not depth
            cells.append(token)
    if depth:
        raise InputError("its braces do not pair up, or a \\begin has no \\end")
    rows[-1].tex = _joined(cells)
    rows = rows if rows[-1].tex.strip() or len(rows) == 1 else rows[:-1]
    for row in rows[:-1] if name in ("equation", "multline") else ():
        row.is_numbered = False
    for row in rows:
        row.is_numbered |= bool(row.label)
        if row.is_numbered and not display:
            raise InputError("only a displayed formula has a number. Put it between $$")
    return rows, "aligned" if has_columns else "gathered" * (len(rows) > 1)
