"""Write down a composed key as a paper, and give a key the accepted ranges that it was issued with."""

import re
from collections.abc import Iterable, Iterator

from fitsheet import files
from fitsheet import formatting as fmt
from fitsheet.document import tree
from fitsheet.document.layout import Layout
from fitsheet.document.shuffles import words_hash
from fitsheet.document.tasks import own_nodes
from fitsheet.document.tree import Blank, Choice, Content, Document, Node, Solution, Value, find, plain
from fitsheet.record.differences import has_other_tolerance, paired_by_answer
from fitsheet.record.holder import Holder
from fitsheet.record.papers import Item, Paper, Question
from fitsheet.writers import items as marked
from fitsheet.writers.rules import text_rule

_NUMBER = re.compile(
    r"""
    (?<![\w.^]) (?<![_^]\{)       # not in a name, nor a subscript or a power
    [−-]? (?: \d{1,3} (?:,\d{3})+ (?!\d) | \d+ | (?=\.\d) ) (?:\.\d+)?
    """,
    re.VERBOSE,
)
_HOLDERS = (tree.Question, tree.Part)
# The digits in these number the document's own parts, or describe a picture.
_NOT_DATA = (*_HOLDERS, tree.Reference, tree.Image)


def paper_of(key: Document, holder: Holder, layout: Layout, student_copy: Document | None = None) -> Paper:
    """Return what the record would hold of a key. Give the students' copy too if it may show more."""
    questions = _questions(key)
    on_sheet = {question.number: question for question in _questions(student_copy)} if student_copy else {}
    for question in questions:
        seen = on_sheet.get(question.number, question)
        question.given = sorted({*question.given, *seen.given})
        question.figures = seen.figures
        question.pictures = seen.pictures
    return Paper(
        holder=holder,
        questions=questions,
        items=[_item(item) for item in marked.items(key)],
        work=key.work,
        working=key.working,
        layout=layout,
    )


def restore_ranges(key: Document, issued: Paper) -> None:
    """Have each number that is still asked as it was issued accept just what it did then."""
    items = marked.items(key)
    blanks = {item.id: item.node for item in items if isinstance(item.node, Blank)}
    now = [_item(item) for item in items]
    if issued.is_partial:
        pairs = list(paired_by_answer(issued.items, now))
    elif issued.work == key.work:
        by_id = {item.item_id: item for item in now}
        pairs = [(old, by_id.get(old.item_id)) for old in issued.items]
    else:
        return
    for old, new in pairs:
        if not (new and old.ranges):
            continue
        is_as_issued = not has_other_tolerance(old, new) if issued.is_partial else _asked(old) == _asked(new)
        if is_as_issued:
            blank = blanks[new.item_id]
            (blank.low, blank.high), *blank.also = old.ranges
            blank.mistakes = dict(old.mistakes)


def _asked(item: Item) -> tuple[object, ...]:
    return item.value, item.decimals, item.stated_tolerance


def _item(listed: marked.Item) -> Item:
    item = Item(
        item_id=listed.id,
        question=listed.question,
        label=listed.label,
        kind=listed.kind,
        points=float(listed.points),
        answer=listed.model_answer,
    )
    node = listed.node
    if isinstance(node, Choice):
        item.answer = marked.choice_answer(node)
        item.options = [plain(option) for option in node.options]
        item.correct = node.correct
        item.decision = node.decision
    elif node and node.kind == "numeric":
        item.unit = node.unit
        item.answer = fmt.plain(node.value)
        item.value = float(node.value)
        item.decimals = node.decimals
        item.ranges = [(float(low), float(high)) for low, high in ((node.low, node.high), *node.also)]
        item.stated_tolerance = node.stated_tolerance
        item.mistakes = node.mistakes
        item.step = node.step
    elif node:
        item.wordings = list(text_rule(node).wordings)
        item.answer = item.wordings[0]
        item.decision = node.decision
    return item


def _questions(document: Document) -> list[Question]:
    return [_outside_questions(document), *map(_question, find(document.body, _HOLDERS))]


def _question(holder: tree.Question | tree.Part) -> Question:
    own: Content = [tree.Paragraph(holder.title), *holder.body]
    text = plain(own, without=(*_NOT_DATA, Solution, Blank))
    return Question(
        number=holder.number,
        id=holder.id,
        wording=words_hash(text) if text else "",
        given=_numbers(text),
        worked=_worked_numbers(own_nodes(holder)),
        figures=_figures(holder),
        pictures=sorted({files.digest(image.uri) for image in _images_on_sheet(holder) if image.uri}),
    )


def _outside_questions(key: Document) -> Question:
    """Typed numbers there, such as a date, are prose. So are pictures, such as a crest."""
    nodes = list(own_nodes(key))
    answers = {
        id(value) for node in nodes if isinstance(node, Solution | Blank) for value in find([node], Value)
    }
    values = (node for node in nodes if isinstance(node, Value) and id(node) not in answers)
    computed = " ".join(value.text for value in values if value.exact)
    return Question(number="", given=_numbers(computed), worked=_worked_numbers(nodes), figures=_figures(key))


def _figures(holder: Node) -> list[str]:
    return sorted({image.figure for image in _images_on_sheet(holder) if image.figure})


def _images_on_sheet(holder: Node) -> Iterator[tree.Image]:
    for child in holder.children:
        if isinstance(child, tree.Image):
            yield child
        elif not isinstance(child, (*_HOLDERS, Solution, Blank)):
            yield from _images_on_sheet(child)


def _worked_numbers(nodes: Iterable[Node]) -> list[str]:
    written: Content = []
    for node in nodes:
        if isinstance(node, Solution) or (isinstance(node, Blank) and node.kind == "written"):
            written.append(tree.Paragraph([node]))
    return _numbers(plain(written, without=_NOT_DATA))


def _numbers(text: str) -> list[str]:
    return sorted({number.replace(",", "").replace(fmt.MINUS, "-") for number in _NUMBER.findall(text)})
