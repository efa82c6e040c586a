"""The check of what an author asks a model to draw, which needs no matplotlib."""

from fitsheet.errors import InputError, suggestion
from fitsheet.results.plots import MODEL_FIGURES


def check_figure(kind: str, terms: object, per: object) -> None:
    """Refuse a kind of figure that models do not have, or an option that it would not use."""
    if kind not in MODEL_FIGURES:
        raise InputError(f"There is no figure '{kind}'. {suggestion(str(kind), MODEL_FIGURES)}")
    if kind != "forest" and (terms is not None or per is not None):
        raise InputError('`terms` and `per` are for figure("forest"). Remove them.')
