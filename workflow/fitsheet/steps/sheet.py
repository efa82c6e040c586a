"""Make one student's sheet, key and answers."""

from fitsheet import files
from fitsheet.jobs import Job
from fitsheet.render import leaks
from fitsheet.render.gradebook import answer_rows
from fitsheet.render.pdf import to_pdf
from fitsheet.steps import Notes
from fitsheet.steps.documents import Author, answers, refuse_own_leaks


def run(job: Job) -> Notes:
    settings, author = {**job.settings, "id": job.digest[:8]}, Author(job)
    sheet_path, key_path, data_path = settings["paths"]
    student, key = author.compose(is_key=False), author.compose(is_key=True)
    sheet_pdf, sheet_warnings = to_pdf(student, settings)
    key_pdf, key_warnings = to_pdf(key, settings)
    refuse_own_leaks(job, student, key, f"reports/{sheet_path}", leaks.pdf_text(sheet_pdf))
    files.write(job.folder / sheet_path, sheet_pdf)
    files.write(job.folder / key_path, key_pdf)
    files.write(job.folder / data_path, (job.inputs[f"{settings['own']}/fit"] / "data.csv").read_bytes())
    files.write(
        job.folder / "answers.json", files.to_json([settings["student"] | row for row in answer_rows(key)])
    )
    warnings = list(dict.fromkeys(key.warnings + sheet_warnings + key_warnings))
    return Notes(
        student.plain(student.title),
        warnings,
        answers(key, f"{settings['content']['name']} {settings['student']['id']}"),
    )
