"""Stop a build that would show students an answer. docs/templates.md states the rules.

`key_secrets` says what a key's answers are, and this module looks for them in what students get.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from fitsheet.document.tree import Document
from fitsheet.errors import InputError
from fitsheet.publish import exposure
from fitsheet.publish.key_secrets import Secrets
from fitsheet.publish.practice import PracticePage
from fitsheet.publish.printed_numbers import MIN_FIGURES, Number
from fitsheet.publish.publication import Copies, PracticeSets
from fitsheet.publish.short_answers import sentence_giving
from fitsheet.publish.shown import MIN_FIGURES_ELSEWHERE, Shown

# Among many students, a typed number needs this many figures not to agree by chance.
FIGURES_BEYOND_CHANCE = 7
MAX_LEAKS_LISTED = 6
# How many words on each side of a leaked number a message quotes.
_WORDS_BEFORE = 5
_WORDS_AFTER = 4


class _Leak(NamedTuple):
    quoted: str
    # What it answers, such as "Question 2b".
    answers: str
    place: str | None


def _leaks(secrets: Secrets, shown: Shown, is_own_key: bool, trusts_digits: bool) -> Iterator[_Leak]:
    """Another document is held only to a key's blanks and phrases, and must show more figures."""
    for phrase, name in secrets.phrases.items():
        if shown.says(phrase):
            yield _Leak(f"“{phrase.words}”", name, shown.locate(phrase.words))
    if is_own_key:
        for short_answer, name in secrets.short_answers.items():
            sentence = sentence_giving(short_answer, shown.document)
            if sentence:
                quoted = f"“{short_answer.words}” (in “{sentence}”)"
                yield _Leak(quoted, name, shown.locate(sentence, short_answer.words))
    answers = secrets.blanks | secrets.worked if is_own_key else secrets.blanks
    min_figures = MIN_FIGURES if is_own_key else MIN_FIGURES_ELSEWHERE
    for number in shown.numbers:
        if number.figures < min_figures and not number.is_computed:
            continue
        # On a sheet that is the same for all, even a round value such as 2.5 is hardly there by chance.
        is_sure = is_own_key and trusts_digits and number.is_computed and not number.exact[0].is_integer()
        for answer, name in answers.items():
            is_the_value = is_sure and answer in secrets.blanks and number.has_value_of(answer)
            if is_the_value or number.gives_away(answer, min_figures, trusts_digits):
                yield _number_leak(number, name, shown)
                break


def _number_leak(number: Number, name: str, shown: Shown) -> _Leak:
    before = number.before.split()[-_WORDS_BEFORE:]
    after = number.after.split()[:_WORDS_AFTER]
    context = " ".join([*before, number.text, *after])
    place = number.place or shown.locate(context, number.text, number.before)
    return _Leak(f"'{number.text}' (in “{context}”)", name, place)


def _refuse(
    secrets: Secrets, shown: Shown, file: str, owner: str, *, is_own_key: bool, trusts_digits: bool = True
) -> None:
    """Raise InputError if `file` shows any of these secrets of the document `owner`."""
    _refuse_any(_leaks(secrets, shown, is_own_key, trusts_digits), file, owner)


def _refuse_any(all_leaks: Iterable[_Leak], file: str, owner: str) -> None:
    leaks = list(islice(all_leaks, MAX_LEAKS_LISTED))
    if not leaks:
        return
    first, *others = leaks
    message = (
        f"{file} would show {first.quoted}, which answers {first.answers} of {owner}. Nothing was published. "
        "Move it into the answer block, empty its cell with blank=[...] or, if students should see "
        "it, print it with given()."
    )
    more = dict.fromkeys(
        f"It would also show {leak.quoted}, which answers {leak.answers}." for leak in others
    )
    raise InputError("\n".join([message, *more]), first.place)


def refuse_own_leaks(
    student: Document,
    key: Document,
    file: str,
    name: str,
    finished: str = "",
    is_drawn: bool = True,
    is_sampled: bool = False,
) -> None:
    """Raise InputError if one variant of the document `name` shows an answer of its own key.

    If its data are drawn at random, some digits will match by chance in a large class, and so prove little.
    What is typed is the same for everyone, and `refuse_leaks` holds it to the answers that the class shares.

    In a sample of a data set, a median or a count often equals another by chance. So if it `is_sampled`,
    round values are left to `refuse_leaks` too, which refuses an answer that every probe shows.
    """
    shown = Shown(student, finished)
    secrets = Secrets.of(key)
    if is_sampled:
        shown.numbers = [number for number in shown.numbers if number.is_estimate or not number.exact]
    if is_drawn:
        shown.numbers = [number for number in shown.numbers if _is_beyond_chance(number)]
        secrets.worked = {number: task for number, task in secrets.worked.items() if not number.is_typed}
    _refuse(secrets, shown, file, name, is_own_key=True, trusts_digits=not is_drawn)


def _refuse_recurring_leaks(name: str, copies: Copies, load: Callable[[str], Document]) -> None:
    """Raise InputError if the same line gives away the same question's answer in every probe."""
    by_probe = []
    for student, key in zip(copies.all_students, copies.all_keys, strict=True):
        shown = Shown(load(student))
        shown.numbers = [number for number in shown.numbers if number.exact]
        leaks = _leaks(Secrets.of(load(key)), shown, is_own_key=True, trusts_digits=False)
        by_probe.append({(leak.place, leak.answers): leak for leak in leaks})
    recurring = [leak for where, leak in by_probe[0].items() if all(where in leaks for leaks in by_probe)]
    _refuse_any(recurring, f"The students' copy of {name}", name)


def _is_beyond_chance(number: Number) -> bool:
    if number.exact:
        return True
    min_figures = FIGURES_BEYOND_CHANCE if number.is_typed else MIN_FIGURES_ELSEWHERE
    return number.decimals > 0 and number.figures >= min_figures


def refuse_leaks(
    documents: Mapping[str, Copies], load: Callable[[str], Document], finished: Mapping[str, Path]
) -> None:
    """Raise InputError if a document shows its own answers, or those of any other whose key is private.

    `load` reads a tree by its name in `Copies`. `finished` has the built files by their paths in reports/.
    """

    @cache
    def secrets(*keys: str) -> Secrets:
        return Secrets.shared_by([load(key) for key in keys])

    withheld = {
        name: copies.all_keys
        for name, copies in documents.items()
        if copies.keys and not copies.has_public_key
    }
    for name, copies in documents.items():
        others = {owner: keys for owner, keys in withheld.items() if owner != name}
        if not (others or copies.keys):
            continue
        folder = "public" if copies.reaches_students else "private"
        files = dict(finished)
        if copies.practice:
            # Its web page has a rule of its own, and its PDF is held to the same as any other.
            path = f"public/{name}.html"
            page = _practice_page(copies.practice, load, files.pop(path, None))
            for owner, keys in others.items():
                page.refuse_sharing([*map(load, keys)], secrets(*keys), f"reports/{path}", owner)
        own_files = _shown_by_file(name, load(copies.students[0]), folder, files)
        if copies.slides:
            own_files |= _shown_by_file(f"{name}-slides", load(copies.slides), folder, files)
        if copies.is_sampled:
            _refuse_recurring_leaks(name, copies, load)
        if copies.keys:
            for file, shown in own_files.items():
                _refuse(secrets(*copies.keys), shown, file, name, is_own_key=True)

        public_files: dict[str, Shown] = {}
        if copies.reaches_students and copies.all_students == copies.students:
            public_files |= own_files
        elif copies.reaches_students:
            public_files |= _shown_by_file(name, load(copies.all_students[0]), "public", finished)
        if copies.has_public_key and not copies.practice:
            public_files |= _shown_by_file(f"{name}-key", load(copies.all_keys[0]), "public", finished)
        for file, shown in public_files.items():
            for owner, keys in others.items():
                _refuse(secrets(*keys), shown, file, owner, is_own_key=False)


def _practice_page(sets: PracticeSets, load: Callable[[str], Document], file: Path | None) -> PracticePage:
    text = exposure.text_of(file) if file else ""
    return PracticePage([*map(load, sets.keys)], [*map(load, sets.probes)], text)


def _shown_by_file(
    name: str, document: Document, folder: str, finished: Mapping[str, Path]
) -> dict[str, Shown]:
    """What each file that was built from a tree shows, or what the tree does if none was."""
    candidates = [f"{folder}/{name}.{format}" for format in ("html", "pdf", "docx")]
    paths = [path for path in candidates if path in finished]
    if not paths:
        return {f"The students' copy of {name}": Shown(document)}
    return {f"reports/{path}": Shown(document, exposure.text_of(finished[path])) for path in paths}
