"""The instruction that tells students how exact their numbers must be, and by which method to find them."""

from markupsafe import Markup

from fitsheet.document.answers import Demands
from fitsheet.document.builder import Builder
from fitsheet.document.tree import Blank, Content, Given, Paragraph, Question, Text, find

BY_HAND = (
    "Carry at least six significant figures between steps, "
    "and more where you subtract two numbers that are nearly equal."
)
IN_ANSWERS = "Give each answer to four significant figures"
# For each `method` that a step can have.
METHODS = {
    "wald_z": "Give Wald intervals: the estimate ± z × its standard error, on the scale of the coefficients.",
    "wald_t": "Give Wald intervals: the estimate ± t × its standard error, on the scale of the coefficients.",
    "link": "For a predicted mean, find the interval on the scale of the link, and transform its ends back.",
}


class Instruction:
    """The paragraph of instructions. It is filled in once every blank is known."""

    WORDS = ("precision",)

    def __init__(self, builder: Builder, uses_r: bool) -> None:
        self._builder = builder
        self._uses_r = uses_r
        self._paragraph = Paragraph([])

    def precision(self) -> Markup:
        """Put the instruction here, and not above the first question."""
        return self._builder.slot(Given([self._paragraph]), block=True)

    def state(self, demands: Demands | None, body: Content) -> None:
        """Write the instruction, and put it above the first question or blank unless the author has."""
        if not demands:
            return
        self._paragraph.body = [Text(self._wording(demands))]
        if any(paragraph is self._paragraph for paragraph in find(body, Paragraph)):
            return
        position = next(index for index, node in enumerate(body) if any(find([node], (Question, Blank))))
        body.insert(position, Given([self._paragraph]))

    def _wording(self, demands: Demands) -> str:
        sentences = [BY_HAND] if demands.has_work_by_hand else []
        if demands.has_work_in_software and self._uses_r:
            sentences.append(f"{IN_ANSWERS}, or as R prints it.")
        else:
            sentences.append(f"{IN_ANSWERS}.")
        return " ".join([*sentences, *(METHODS[method] for method in demands.methods)])
