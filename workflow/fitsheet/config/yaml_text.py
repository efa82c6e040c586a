"""YAML read as text, lists and mappings only, remembering the line of every key.

The schema converts the text, so NO stays a word and 1.10 keeps its zero.
"""

import re
from typing import Any

import yaml

from fitsheet.errors import InputError

MAX_NODES, MAX_CHARACTERS = 200_000, 20_000_000
Key = tuple[str | int, ...]


class YamlText:
    def __init__(self, content: bytes, name: str) -> None:
        self.name, self.characters = name, 0
        self.lines: dict[Key, int] = {}
        try:
            root = yaml.compose(content, yaml.BaseLoader)
            self.value = (self._convert(root, ()) if root else None) or {}
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error) from None
        except yaml.YAMLError:
            raise InputError("This is not UTF-8 text. Save the file as UTF-8.", name) from None
        except RecursionError:
            raise InputError("Settings are nested without end. Check the &anchors.", name) from None

    @classmethod
    def of_pair(cls, pair: str) -> "YamlText":
        """Snakemake's --config key=value."""
        key, _, text = pair.partition("=")
        source = cls(f"value: {text}".encode(), f"--config {key}")
        source.value, source.lines = {key: source.value["value"]}, {(key,): 0}
        return source

    def place(self, *key: str | int) -> str:
        """The file and line of a key, or of the nearest key above it."""
        while key and key not in self.lines:
            key = key[:-1]
        return f"{self.name}, line {line}" if (line := self.lines.get(key, 1)) else self.name

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> InputError:
        unclosed = error.context_mark if "block" not in (error.context or "block") else None
        mark = unclosed or error.problem_mark
        fix = "Indent with spaces, close every bracket, and put text that has a colon, a backslash or a "
        fix += "leading backtick in 'single quotes'."
        return InputError(
            f"This is not valid YAML: {error.problem}. {fix}",
            f"{self.name}, line {mark.line + 1 if mark else 1}",
        )

    def _convert(self, node: yaml.Node, key: Key) -> Any:
        self.lines.setdefault(key, node.start_mark.line + 1)
        self.characters += len(node.value) if isinstance(node, yaml.ScalarNode) else 0
        if len(self.lines) > MAX_NODES or self.characters > MAX_CHARACTERS:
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
            name, line = name_node.value, name_node.start_mark.line + 1
            place = f"{self.name}, line {line}"
            if not isinstance(name, str):
                raise InputError("A key must be plain text. Put a value with {{ }} in quotes.", place)
            self.characters += len(name)
            if name in mapping:
                first = self.lines[(*key, name)]
                raise InputError(f"'{name}' is repeated; it is also on line {first}. Keep one.", place)
            self.lines[(*key, name)] = line
            mapping[name] = self._convert(value_node, (*key, name))
            if node.flow_style and mapping[name] is None and not value_node.value:
                problem = f"'{name}' has no value. Inside {{ }}, put text that has a comma in quotes."
                raise InputError(problem, place)
        merged = mapping.pop("<<") if isinstance(mapping.get("<<"), dict) else {}
        # `lms:` alone switches the export on, so a bare key is an empty section, not an absent one.
        return merged | {name: {} if value is None else value for name, value in mapping.items()}

    def _scalar(self, node: yaml.ScalarNode, key: Key) -> str | None:
        if re.search(r"[\x00-\x08\x0b-\x1f]", node.value) or (
            node.style == '"' and re.search(r"[\t\n]\w", node.value)
        ):
            problem = "In double quotes a backslash starts a control character. Use 'single quotes'."
            raise InputError(problem, self.place(*key))
        if node.style is None:
            end: Any = node.end_mark
            if lost := re.match(r" +#\d\S*", end.buffer[end.pointer : end.pointer + 40]):
                whole = node.value + lost[0].rstrip("\0")
                problem = f"YAML reads '{whole}' as '{node.value}' and a comment. Put the text in quotes."
                raise InputError(problem, self.place(*key))
            if node.value in ("", "~"):
                return None
        return str(node.value)
