"""Make a student's feedback from their key: each question, with their own answers and marks set into it."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from fitsheet import formatting as fmt
from fitsheet.document import tree
from fitsheet.document.item_ids import written_id
from fitsheet.document.layout import question_of
from fitsheet.document.tasks import own_nodes
from fitsheet.document.tree import Blank, Choice, Content, Document, Node, Part, Question, Text, find
from fitsheet.marking.results import POINTS_DECIMALS, Mark, Script
from fitsheet.marking.returning.asked import Asked, asked_by, questions_text, score_text
from fitsheet.marking.returning.excerpts import excerpt
from fitsheet.marking.returning.reasons import Reasons
from fitsheet.marking.returning.typed import shortened, visible

# How much is printed of a number or a choice, and of writing.
MOST_CHARACTERS_IN_SHORT = 200
MOST_CHARACTERS = 6000
MOST_LINES = 60
_MARKED = (Blank, Choice, tree.Solution)
_CODES_NOTE = "A code in brackets that starts with U+ stands for a character that this file cannot print."


def feedback(key: Document, script: Script, can_show: Callable[[str], bool]) -> Document:
    """Return a student's feedback, and leave the key as it is. `can_show` says if a character has a font."""
    return _Feedback(key, script, can_show).document()


class _Feedback:
    def __init__(self, key: Document, script: Script, can_show: Callable[[str], bool]) -> None:
        self.key = key
        self.script = script
        self.can_show = can_show
        self.asked = asked_by(key)
        self.marks = {mark.item_id: mark for mark in script.marks}
        responses = {mark.item_id: mark.response for mark in script.marks}
        self.reasons = Reasons(self.asked, responses, self._short)
        # The items that have not been set down yet.
        self.waiting = dict.fromkeys(self.marks)
        self.has_codes = False

    def document(self) -> Document:
        blocks = self.key.body
        # Instructions, data and tables of t would only repeat the sheet.
        if not any(isinstance(node, _MARKED) for node in own_nodes(self.key)):
            blocks = list(find(blocks, Question))
        body = [self._total(), *self._with_marks(blocks, number="")]
        for item_id in list(self.waiting):
            body += self._marked(item_id)
        if self.has_codes:
            body.append(tree.Paragraph([Text(_CODES_NOTE)]))
        kind = "Feedback" if self.script.is_final else "Provisional feedback"
        title = [Text(f"{kind} · "), *self.key.title]
        document = Document(title, body, is_feedback=True, id=self.key.id)
        return excerpt(document, self.key)

    def _total(self) -> tree.Callout:
        script = self.script
        score = score_text(script.total, script.out_of)
        sentences = []
        if not script.is_final:
            numbers = [mark.question for mark in script.marks if mark.points is None and mark.out_of]
            where = f", in {questions_text(numbers)}" if all(numbers) else ""
            verb = "is" if script.unmarked == 1 else "are"
            sentences.append(f"{fmt.count(script.unmarked, 'point')} {verb} still to be marked{where}.")
            sentences.append("This is not your final grade.")
        if not script.has_submission:
            sentences.append(
                "No answers of yours were collected, so any marks here are your instructor’s own."
            )
        body: Content = [tree.Paragraph([Text(" ".join(sentences))])]
        if script.comment.strip():
            body.append(tree.Paragraph(self._comment(script.comment)))
        if not script.is_final:
            return tree.Callout("warning", [Text(f"Provisional total: {score}")], body)
        return tree.Callout("note", [Text(f"Total: {score}")], body)

    def _with_marks(self, blocks: Content, number: str) -> Content:
        """The body of a question or part, in which each mark follows the passage that asks for it."""
        body: Content = []
        for block in blocks:
            if isinstance(block, tree.Solution):
                body += self._marked(written_id(number))
            body += self._block(block)
            for item in find([block], (Blank, Choice)):
                body += self._marked(item.item_id)
        return [*body, *self._marked(written_id(number))]

    def _block(self, block: Node) -> Iterator[Node]:
        """A block of the key, without what is meant for the marker or is said again beside a mark."""
        match block:
            case Question() | Part():
                yield replace(
                    block, body=self._with_marks(block.body, block.number), score=self._score(block)
                )
            case tree.Solution():
                yield tree.Solution(block.number, _headed(block.body, "Worked solution. "))
            case tree.Printout():
                yield replace(block, lines=[])
            case tree.AnswerLine() | Choice(kind="true_false") | tree.Space() | tree.PageBreak():
                return
            case _:
                yield block

    def _score(self, holder: Question | Part) -> str:
        marks = [
            mark for mark in self.script.marks if holder.number in (mark.question, question_of(mark.question))
        ]
        out_of = round(sum(mark.out_of for mark in marks), POINTS_DECIMALS)
        points = round(sum(mark.points or 0 for mark in marks), POINTS_DECIMALS)
        if not out_of:
            return "no points"
        if all(mark.points is None for mark in marks):
            return "not marked yet"
        is_open = any(mark.points is None and mark.out_of for mark in marks)
        return score_text(points, out_of) + (" so far" if is_open else "")

    def _marked(self, item_id: str) -> Iterator[Node]:
        """An item's response, mark and reason, unless they have been set down already."""
        if item_id not in self.waiting:
            return
        del self.waiting[item_id]
        asked = self.asked[item_id]
        mark = self.marks[item_id]
        body = _opening(asked)
        if mark.response.strip():
            response = self._long(mark.response) if asked.is_written else [Text(self._short(mark.response))]
            is_new_sentence = not tree.plain(body).endswith(":")
            ending = "” " if asked.is_written else "”. "
            body += [Text("You answered “" if is_new_sentence else "you answered “"), *response, Text(ending)]
            if asked.is_written:
                body.append(tree.LineBreak())
        body += self.reasons.of(mark)
        if mark.comment.strip():
            body += [tree.LineBreak(), *self._comment(mark.comment)]
        yield tree.MarkedAnswer(_credit(mark), body)

    def _comment(self, text: str) -> Content:
        """The instructor's own words are never cut."""
        return [tree.Emphasis([Text("Comment: ")]), *_lines(self._visible(text))]

    def _short(self, text: str) -> str:
        return shortened(self._visible(text), MOST_CHARACTERS_IN_SHORT)

    def _long(self, text: str) -> Content:
        return _lines(shortened(self._visible(text), MOST_CHARACTERS, MOST_LINES))

    def _visible(self, text: str) -> str:
        shown = visible(text, self.can_show)
        self.has_codes |= shown.count("[U+") > text.count("[U+")
        return shown


def _lines(text: str) -> Content:
    first, *others = text.split("\n")
    content: Content = [Text(first)]
    for line in others:
        content += [tree.LineBreak(), Text(line)]
    return content


def _credit(mark: Mark) -> str:
    if mark.points is None or not mark.out_of:
        return "open"
    if mark.points >= mark.out_of:
        return "full"
    return "part" if mark.points else "none"


def _opening(asked: Asked) -> Content:
    """An item's own label, if it has one, and a stop."""
    if not asked.has_own_label:
        return []
    has_stop = tree.plain(asked.label).endswith((".", "?", "!", ":"))
    return [*asked.label, Text(" " if has_stop else ": ")]


def _headed(body: Content, words: str) -> Content:
    """Start a passage with some words in bold."""
    heading = tree.Strong([Text(words)])
    if body and isinstance(body[0], tree.Paragraph):
        return [tree.Paragraph([heading, *body[0].body]), *body[1:]]
    return [tree.Paragraph([heading]), *body]
