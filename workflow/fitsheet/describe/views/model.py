"""A model as a template sees it."""

import re
from dataclasses import replace
from typing import Any

from markupsafe import Markup

from fitsheet import files
from fitsheet.describe.figures.kinds import check_figure
from fitsheet.describe.interactive import interactive_plot
from fitsheet.describe.listings.model import ModelListing
from fitsheet.describe.printouts.model import ModelPrintouts
from fitsheet.describe.tables.groups import groupings_of_the_effect
from fitsheet.describe.tables.model import ModelTables
from fitsheet.describe.tables.report import main_table
from fitsheet.describe.terms import category_terms
from fitsheet.describe.text import page
from fitsheet.describe.text.captions import figure_caption
from fitsheet.describe.text.checks import reason
from fitsheet.describe.text.equation import equation
from fitsheet.describe.text.findings import findings
from fitsheet.describe.views.alternatives import Alternatives
from fitsheet.describe.views.base import call_kind, revealed
from fitsheet.describe.views.methods import named_method, predictions_by
from fitsheet.describe.views.topics import sentences_on
from fitsheet.describe.views.values import ModelValues
from fitsheet.document.blanks import Tolerance
from fitsheet.document.text import protect
from fitsheet.document.tree import Equation, Value
from fitsheet.errors import InputError
from fitsheet.results.plots import FIGURES_WITH_INTERVALS

# The macros of templates/listings/ that suit any model, and those that need a simple regression.
LISTINGS = ("fit", "summary", "predict", "anova")
SIMPLE_LISTINGS = ("diagnostics", "bands", "slope")
# These say how far the textbook's method holds for the data, whichever method the document quotes.
TOPICS_ON_TRUST = ("reliability", "allowances", "next_steps")
TABLES_ON_TRUST = ("trust",)
# A linear model's F tests are always the textbook's, with a note if they are in doubt.
TABLES_OF_F_TESTS = ("anova", "sequential", "type2")


class ModelView(ModelValues):
    """What a template gets as `models.NAME`: the model's values, and its sentences, tables and figures."""

    def using(self, method: str) -> "ModelView":
        """Return the same model, with every standard error, test and interval by this method."""
        chosen = named_method(method)
        if chosen == "robust" and "hc3" not in self._fit.coefficients[0].inference:
            raise InputError('Robust errors are undefined for this model. Use "textbook" or "leading".')
        return ModelView(self._subject, self._results, self._context, chosen)

    def in_question(self) -> Markup:
        """Open a ready-made question: name the model, if the document has others."""
        if self._fit.absorbed:
            raise InputError("Ready-made questions do not allow for absorbed effects. Write your own.")
        if self.method != "textbook":
            raise InputError(
                f'Ready-made questions work by the textbook\'s method, not "{self.method}". '
                "Pass the model without using(), or write your own question."
            )
        if not self._results.has_other_models:
            return Markup("")
        show = self._builder.show
        kind = "" if self.family.is_linear else f"{self._naming.family.distribution_name} "
        text = f"Use the {kind}model `{show(self.formula)}`"
        if self._results.has_other_data:
            text += f" of the data `{show(self.file or self._results.data)}`"
        if self.where:
            text += f", on the rows with `{show(self.where)}`"
        if self.weights:
            text += f", with the weights `{show(self.weights)}`"
        return Markup(f"{text}. ")

    def sentences(self, topic: str) -> list[str]:
        """Return the sentences on one of the topics in `topics.TOPICS`."""
        results = self._results
        if topic not in TOPICS_ON_TRUST:
            results = replace(results, diagnostics=self._diagnostics)
        sentences = sentences_on(topic, results)
        if topic == "reliability" and self._diagnostics.leading != self.leading:
            kind = "the textbook’s" if self.method == "textbook" else "robust (HC3)"
            sentences.insert(
                0,
                f"This document gives {kind} intervals and p-values, "
                "but what follows is about the model’s report, which gives others first.",
            )
        return [protect(sentence) for sentence in sentences]

    def say(self, topic: str) -> str:
        """Return the sentences on a topic as one paragraph."""
        return protect(" ".join(self.sentences(topic)))

    def equation(self) -> Markup:
        """Set the fitted equation."""
        return self._builder.slot(Equation([Value.of(equation(self._naming))]))

    def table(
        self,
        kind: str,
        caption: str | None = None,
        id: str | None = None,
        blank: Any = False,
        tolerance: Tolerance = None,
    ) -> Markup:
        """Set one of the tables of `ModelTables`."""
        has_coefficients = kind in ("coefficients", "classical") and blank is not True
        self._note_shown(has_coefficients, has_data=kind == "data")
        is_on_trust = kind in TABLES_ON_TRUST or (kind in TABLES_OF_F_TESTS and self.family.is_linear)
        diagnostics = self._results.diagnostics if is_on_trust else self._diagnostics
        naming = (
            predictions_by(self.method, self._naming) if kind in ("predictions", "inverse") else self._naming
        )
        table = call_kind(kind, "table", ModelTables(naming, diagnostics))
        return self._table(table, caption, id, blank, tolerance)

    def main_table(self, lines: float, id: str | None = None) -> Markup:
        """Set table("main") in about so many lines, by giving fewer details of the controls."""
        if not isinstance(lines, int | float) or lines < 1:
            raise InputError(f"The lines of a table are a number from 1 up, not {lines!r}.")
        return self._table(main_table(self._naming, self._diagnostics, int(lines)), None, id, False, None)

    def printout(
        self,
        kind: str = "summary",
        caption: str | None = None,
        id: str | None = None,
        blank: Any = False,
        tolerance: Tolerance = None,
        term: str | None = None,
    ) -> Markup:
        """Set one of R's printouts from `ModelPrintouts`. That of Tukey's method can keep to one `term`."""
        self._require_lm_or_glm("printout")
        if term and kind != "tukey":
            raise InputError('`term` is for printout("tukey"). Remove it.')
        printouts = ModelPrintouts(
            self._fit,
            self._diagnostics,
            data=re.sub(r"\W", "_", self._results.data),
            residuals=self._residuals_by_row,
            compared=lambda: list(map(self._term_means, [term] if term else category_terms(self._fit))),
        )
        self._note_shown(has_coefficients=kind in ("summary", "coefficients") and blank is not True)
        return self._printout(call_kind(kind, "printout", printouts), caption, id, blank, tolerance)

    def _residuals_by_row(self) -> dict[int, float]:
        rows = self._results.rows()
        return dict(zip(rows.numbers, rows.measure("weighted"), strict=True))

    @property
    def is_on_sheet(self) -> bool:
        """Whether the model's data or its coefficients stand above, where students can see them."""
        return bool(self._builder.counts[f"shown {self._subject}"])

    def _note_shown(self, has_coefficients: bool, has_data: bool = False) -> None:
        if (has_coefficients or has_data) and not self._builder.in_answer:
            self._builder.counts[f"shown {self._subject}"] += 1

    def figure(
        self,
        kind: str = "scatter",
        caption: str | None = None,
        id: str | None = None,
        interactive: bool = False,
        width: float | None = None,
        terms: Any = None,
        per: Any = None,
    ) -> Markup:
        """Set one of the figures of `ModelFigures`."""
        check_figure(kind, terms, per)
        if interactive and not (kind == "scatter" and self.simple):
            raise InputError('Only the "scatter" figure of a simple regression can be interactive.')
        if kind == "forest":
            return self._forest(caption, id, width, terms, per)
        default = figure_caption(kind, self._naming, self._diagnostics.leading, self._results.plots)
        plot = interactive_plot(self._results.plots().relations[0], self._naming) if interactive else None
        quoted = self._diagnostics.leading
        covariance = quoted if kind in FIGURES_WITH_INTERVALS and quoted != self.leading else None
        return self._figure(
            kind, self._caption(caption, default), id, width, self._interpret, plot, covariance
        )

    def _forest(
        self, caption: str | None, id: str | None, width: float | None, terms: Any, per: Any
    ) -> Markup:
        from fitsheet.describe.figures.model_forest import ModelForest  # matplotlib is slow to load

        quoted = self._diagnostics.leading
        forest = ModelForest(self._naming, self._results.diagnostics, quoted, revealed(terms), revealed(per))
        name = files.digest(self._subject, "forest", repr(forest.rows))
        images = self._images(self._context.paint(name, forest.paint), "forest", width, lambda _: "")
        for image in images:
            image.sources = Value.of(image.alt).sources
        words = self._caption(caption, forest.caption)
        if forest.note:
            words.append(Value.of(f" {forest.note}"))
        return self._builder.figure(images, words, id)

    @property
    def has_effect_figure(self) -> bool:
        """Whether figure("effect") has anything to show."""
        return page.has_effect_figure(self._naming, self._results.plots().effect, self._diagnostics.leading)

    @property
    def has_effect_pairs(self) -> bool:
        """Whether table("effect_pairs") has anything to show."""
        return bool(groupings_of_the_effect(self._naming))

    @property
    def title(self) -> str:
        """A title that names the effect."""
        return protect(page.title(self._naming))

    def _interpret(self, topic: str) -> str:
        """What a panel shows, for its alternative text. Its topic is "finding" or the names of checks."""
        if topic == "finding":
            sentences = findings(self._naming, self._diagnostics)
            return sentences[0] if sentences else ""
        verdicts = self._diagnostics.verdicts
        return " ".join(reason(check, verdicts[check], self._naming) for check in topic.split())

    def code(self, *steps: str) -> Markup:
        """Set a listing of some steps of the analysis, by default the fit and its summary."""
        self._require_lm_or_glm("listing")
        if self._fit.empty_cells and self._context.language == "python":
            raise InputError(
                "This model has an empty cell, so statsmodels would give other coefficients. "
                "Leave out the interaction, or remove this listing."
            )
        file = self._results.file
        if not file:
            raise InputError(
                "Students need the data to run a listing. Set `share: true` on this model's data set."
            )
        is_scaled = self._diagnostics.headline != "classical"
        listing = ModelListing(self.name, file, self._naming, self._context.language, is_scaled)
        available = LISTINGS + SIMPLE_LISTINGS if self.simple else LISTINGS
        return self._code(steps or ("fit", "summary"), available, listing)

    def _require_lm_or_glm(self, what: str) -> None:
        if self._fit.absorbed:
            raise InputError(f'A model with absorbed effects has no {what}. Use table("coefficients").')
        if self._fit.sampling_weights:
            raise InputError(f'A model with `sampling_weights` has no {what}. Use table("coefficients").')

    @property
    def alternatives(self) -> Alternatives:
        """The other scales and families that were tried."""
        return Alternatives(
            self._results.required_search(),
            self._naming,
            self._results.diagnostics,
            self._results.command,
            self._context,
            self.method,
        )
