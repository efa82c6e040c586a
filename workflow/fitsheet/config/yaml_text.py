"""YAML read as text, lists and mappings only, with the line of every key.

The schema converts the text, so NO stays a word and 1.10 keeps its zero.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import yaml

from fitsheet.errors import InputError

# A few aliases can stand for a huge document, so these count what the aliases expand to.
MAX_NODES = 200_000
MAX_CHARACTERS = 20_000_000

_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f]")
# What "\theta" and "\nu" become in double quotes.
_ESCAPE_IN_A_WORD = re.compile(r"[\t\n]\w")
# The end of `Week #3`, which YAML takes for a comment.
_NUMBER_AS_COMMENT = re.compile(r" +#\d\S*")
_LONGEST_QUOTED_COMMENT = 40
# What may come after a closing quotation mark: the end of the line, a comment, or the next part of a list.
_AFTER_CLOSING_QUOTE = re.compile(r"[ \t]*[\r\n\0,\]}]|[ \t]+#")
_MERGE_KEY = "<<"

# The path to a setting, such as ("comparisons", "cars", 0).
Key = tuple[str | int, ...]


class _Quote(NamedTuple):
    character: str
    first_line: int
    last_line: int


class YamlText:
    """A YAML document. `value` holds its content, and `name` is what messages call it."""

    def __init__(self, content: bytes, name: str) -> None:
        self.name = name
        self.lines: dict[Key, int] = {}
        self._characters = 0
        try:
            root = yaml.compose(content, yaml.BaseLoader)
            value = self._convert(root, ()) if root else None
        except yaml.MarkedYAMLError as error:
            raise self._unclosed_quote(content, error) or self._syntax_error(error) from None
        except yaml.YAMLError:
            raise InputError("This is not UTF-8 text. Save the file as UTF-8.", name) from None
        except RecursionError:
            raise InputError("Settings are nested without end. Check the &anchors.", name) from None
        self.value: Any = value or {}

    @classmethod
    def of_pair(cls, pair: str) -> "YamlText":
        """Read the key=value that follows Snakemake's --config."""
        key, _, text = pair.partition("=")
        source = cls(f"value: {text}".encode(), f"--config {key}")
        source.value = {key: source.value["value"]}
        source.lines = {(key,): 0}  # An option has no line to name.
        return source

    def place(self, *key: str | int) -> str:
        """Return the file and line of a key, or else of the nearest key above it."""
        while key and key not in self.lines:
            key = key[:-1]
        line = self.lines.get(key, 1)
        return f"{self.name}, line {line}" if line else self.name

    def depth_of(self, key: Key) -> int:
        """Return how many parts of a key, from its first on, this document sets."""
        value = self.value
        for index, part in enumerate(key):
            if not isinstance(value, dict) or part not in value:
                return index
            value = value[part]
        return len(key)

    def _unclosed_quote(self, content: bytes, error: yaml.MarkedYAMLError) -> InputError | None:
        """An unclosed quote runs on to the next quotation mark, and YAML fails only on what follows that."""
        quote = _first_runaway_quote(content)
        if not quote or not error.problem_mark or error.problem_mark.line + 1 < quote.first_line:
            return None
        problem = (
            f"This is not valid YAML: the quotation mark {quote.character} is not closed on this line, "
            f"so its text runs on to line {quote.last_line}. Close it."
        )
        return InputError(problem, f"{self.name}, line {quote.first_line}")

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> InputError:
        mark = error.problem_mark
        # An unclosed bracket or quotation mark is easier to find where it opens.
        if error.context and "block" not in error.context and error.context_mark:
            mark = error.context_mark
        line = mark.line + 1 if mark else 1
        fix = (
            "Indent with spaces, close every bracket, and put text that has a colon, a backslash or a "
            "leading backtick in 'single quotes'."
        )
        return InputError(f"This is not valid YAML: {error.problem}. {fix}", f"{self.name}, line {line}")

    def _convert(self, node: yaml.Node, key: Key) -> Any:
        self.lines.setdefault(key, node.start_mark.line + 1)
        if isinstance(node, yaml.ScalarNode):
            self._characters += len(node.value)
        if len(self.lines) > MAX_NODES or self._characters > MAX_CHARACTERS:
            limit = f"{MAX_NODES:,} values and {MAX_CHARACTERS:,} characters, counting each *alias in full"
            raise InputError(f"The file is past the limit of {limit}. Shorten it.", self.place(*key))
        if isinstance(node, yaml.SequenceNode):
            return [self._convert(item, (*key, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, key)
        assert isinstance(node, yaml.ScalarNode)
        return self._scalar(node, key)

    def _mapping(self, node: yaml.MappingNode, key: Key) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for name_node, value_node in node.value:
            name = name_node.value
            line = name_node.start_mark.line + 1
            place = f"{self.name}, line {line}"
            if not isinstance(name, str):
                raise InputError("A key must be plain text. Put a value with {{ }} in quotes.", place)
            self._characters += len(name)
            if name in mapping:
                first_line = self.lines[(*key, name)]
                raise InputError(f"'{name}' is repeated; it is also on line {first_line}. Keep one.", place)
            self.lines[(*key, name)] = line
            value = self._convert(value_node, (*key, name))
            if node.flow_style and value is None and not value_node.value:
                problem = f"'{name}' has no value. Inside {{ }}, put text that has a comma in quotes."
                raise InputError(problem, place)
            mapping[name] = value
        inherited = mapping.pop(_MERGE_KEY) if isinstance(mapping.get(_MERGE_KEY), dict) else {}
        # `lms:` alone switches the export on, so a bare key is an empty section, not an absent one.
        return inherited | {name: {} if value is None else value for name, value in mapping.items()}

    def _scalar(self, node: yaml.ScalarNode, key: Key) -> str | None:
        has_stray_escape = node.style == '"' and _ESCAPE_IN_A_WORD.search(node.value)
        if has_stray_escape or _CONTROL_CHARACTER.search(node.value):
            problem = "In double quotes a backslash starts a control character. Use 'single quotes'."
            raise InputError(problem, self.place(*key))
        is_unquoted = node.style is None
        if is_unquoted:
            self._refuse_number_as_comment(node, key)
            if node.value in ("", "~"):
                return None
        return str(node.value)

    def _refuse_number_as_comment(self, node: yaml.ScalarNode, key: Key) -> None:
        end: Any = node.end_mark
        comment = _NUMBER_AS_COMMENT.match(end.buffer[end.pointer : end.pointer + _LONGEST_QUOTED_COMMENT])
        if comment:
            meant = node.value + comment[0].rstrip("\0")  # PyYAML ends its buffer with a null.
            problem = f"YAML reads '{meant}' as '{node.value}' and a comment. Put the text in quotes."
            raise InputError(problem, self.place(*key))


def _first_runaway_quote(content: bytes) -> _Quote | None:
    """The first quoted text that spans lines and ends in the middle of some other text."""
    with suppress(yaml.YAMLError):
        for token in yaml.scan(content, yaml.BaseLoader):
            if not isinstance(token, yaml.ScalarToken) or token.style not in ("'", '"'):
                continue
            start: Any = token.start_mark
            end: Any = token.end_mark
            if end.line > start.line and not _AFTER_CLOSING_QUOTE.match(end.buffer, end.pointer):
                return _Quote(token.style, start.line + 1, end.line + 1)
    return None


def place_among(sources: Sequence[YamlText], key: Key) -> str | None:
    """Return a key's place in the last of the sources that set the most of it, or None if there are none."""
    if not sources:
        return None
    source = max(reversed(sources), key=lambda source: source.depth_of(key))
    return source.place(*key)
