"""Say what a build cannot give in a format that it was asked for."""

from collections.abc import Collection, Sequence

from fitsheet import formatting as fmt
from fitsheet.pipeline.planning.plan import Plan


def remarks_on_formats(plan: Plan, names: Sequence[str], formats: Collection[str]) -> list[str]:
    """Return a sentence for each kind of file of these documents that has no Word file or no tables."""
    documents = {name: plan.config.documents[name] for name in names}
    with_sheets = [name for name in names if documents[name].has_sheets]
    remarks = []

    def remark(sentence: str, concerned: list[str]) -> None:
        if concerned:
            remarks.append(sentence.format(fmt.series(concerned)))

    if "docx" in formats:
        remark("The slides of {} have no Word file.", [name for name in names if documents[name].slides])
        remark("Each sheet of {} is a Word file of its own, and only all-sheets.pdf joins them.", with_sheets)
        forms = [name for name in names if documents[name].form]
        remark("The Word files of {} are not forms, so only the PDFs can be collected.", forms)
        remark("Feedback on {} has no Word files.", [name for name in names if name in plan.answered])
    if "csv" in formats:
        remark("The tables of {} differ from sheet to sheet, and are not saved as CSV.", with_sheets)
    return remarks
