"""Say what a build cannot give in a format that it was asked for."""

from collections.abc import Collection, Sequence

from fitsheet import formatting as fmt
from fitsheet.pipeline import pango
from fitsheet.pipeline.planning.plan import Plan
from fitsheet.publish import manifest


def remarks_on_formats(plan: Plan, names: Sequence[str], formats: Collection[str]) -> list[str]:
    """Return a sentence for each kind of file of these documents that these formats leave out."""
    documents = {name: plan.config.documents[name] for name in names}
    with_sheets = [name for name in names if documents[name].has_sheets]
    remarks = []

    def remark(sentence: str, concerned: list[str]) -> None:
        if concerned:
            remarks.append(sentence.format(fmt.series(concerned)))

    if "html" in formats and "pdf" not in formats:
        if "docx" not in formats:
            remark(
                "No sheet or key of {} was built, because those of a roster or of versions are PDFs and have "
                "no web page. Build with --format pdf, or see a sample with fitsheet watch.",
                with_sheets,
            )
        remark(
            "The link to the PDF on the web page of {} will work only after a build with --format pdf.",
            _with_dead_pdf_links(plan, names),
        )
    if "docx" in formats:
        remark("The slides of {} have no Word file.", [name for name in names if documents[name].slides])
        remark("Each sheet of {} is a Word file of its own, and only all-sheets.pdf joins them.", with_sheets)
        forms = [name for name in names if documents[name].form]
        remark("The Word files of {} are not forms, so only the PDFs can be collected.", forms)
        remark("Feedback on {} has no Word files.", [name for name in names if name in plan.answered])
    if "csv" in formats:
        remark("The tables of {} differ from sheet to sheet, and are not saved as CSV.", with_sheets)
    return remarks


def _with_dead_pdf_links(plan: Plan, names: Sequence[str]) -> list[str]:
    """A page is the same whichever formats are built, so it links to its PDF even before there is one."""
    if not pango.can_print():  # Then it has no such link.
        return []
    owners: set[str] = set()
    for path, output in plan.graph.outputs.items():
        is_linked = output.format == "pdf" and output.role == "page"
        if is_linked and not (plan.root / manifest.REPORTS / path).exists():
            owners.update(output.owners)
    return [name for name in names if name in owners]
