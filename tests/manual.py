"""Follows a page of the manual as a reader would. Run as a script, it redraws some or all pages' pictures."""

import os
import re
import shlex
import sys
import tempfile
from pathlib import Path

import pypdfium2
import yaml
from helpers import BIN, CHECKS, ROOT, run, snapshot, write
from PIL import Image, ImageOps

WITH_PANDOC = {"PATH": os.pathsep.join([os.environ["PATH"], str(CHECKS / "bin")])}
PRIVATE = "my-course/reports/private"
# The PDFs and pages that stand side by side in each picture.
PICTURES = {
    "front": [("report/report.pdf", 1), (f"{PRIVATE}/worksheet-key.pdf", 2)],
    "analysis": [("report/report.pdf", 1), ("report/report.pdf", 2)],
    "worksheet": [("my-course/reports/public/worksheet.pdf", 1), (f"{PRIVATE}/worksheet-key.pdf", 1)],
    "homework": [(f"{PRIVATE}/homework/keys/{student}.pdf", 1) for student in ("0042", "0043")],
    "exam": [(f"{PRIVATE}/midterm/{copy}/B.pdf", 1) for copy in ("sheets", "keys")],
    "feedback": [(f"{PRIVATE}/homework/{copy}/0043.pdf", 1) for copy in ("sheets", "marks/feedback")],
    "overview": [("report/report.pdf", 1), ("report/Adelie/report.pdf", 1)],
    "monthly": [("monthly/reports/private/memo.pdf", page) for page in (1, 2)],
    "rules": [(f"{PRIVATE}/worksheet-key.pdf", 1)],
}


def blocks(page):
    """Each fenced block or picture: its language, the name of its template or picture, and its text."""
    text = re.sub(r"(?m)^!\[.*pictures/(\w+)\.png\)$", "```picture \\1\n```", page.read_text())
    return re.findall(r"(?ms)^```(\w+) ?([\w/]*)\n(.*?)^```", text)


def follow(page, folder):
    """Carries out each block, and yields the name of each picture when the reader would come to it."""
    write(folder, snapshot(ROOT / "data"))
    project = folder / "my-course"
    printed = ""
    for language, name, text in blocks(page):
        match language:
            case "sh":
                printed = ""
                for line in text.splitlines():
                    program, *arguments = shlex.split(line, comments=True)
                    if arguments[0] == "init":
                        project = folder / arguments[1]
                    program = BIN / program if program == "fitsheet" else program
                    status = 2 if name == "stops" else 0
                    printed += run(program, *arguments, cwd=folder, status=status, env=WITH_PANDOC)
            case "python":
                printed = run(sys.executable, "-c", text, cwd=folder)
            case "snakefile":
                write(project, {"Snakefile": f"{(project / 'Snakefile').read_text()}\n\n{text}"})
            case "yaml":
                config = yaml.safe_load((project / "config/config.yaml").read_text())
                for key, value in yaml.safe_load(text).items():
                    config[key] = config.get(key, {}) | value if isinstance(value, dict) else value
                write(project, {"config/config.yaml": yaml.safe_dump(config, sort_keys=False)})
            case "jinja":
                write(project, {f"templates/{name or 'worksheet'}.md.j2": text})
            case "csv":
                write(project, {f"data/{name or 'roster'}.csv": text})
            case "text":
                for passage in text.split("\n\n"):
                    assert " ".join(passage.split()) in " ".join(printed.split()), printed
            case "picture":
                yield name


def draw(pages, path):
    sheets = [pypdfium2.PdfDocument(pdf)[number - 1].render(1.25).to_pil() for pdf, number in pages]
    bottom = max(ImageOps.invert(it.crop((0, 0, it.width, it.height - 60))).getbbox()[3] for it in sheets)
    sheets = [ImageOps.expand(it.crop((0, 0, it.width, bottom + 20)), 1, "#999") for it in sheets]
    step = sheets[0].width + 12
    picture = Image.new("RGB", (step * len(sheets) - 12, sheets[0].height), "white")
    for place, sheet in enumerate(sheets):
        picture.paste(sheet, (place * step, 0))
    picture.quantize(128, Image.Quantize.MAXCOVERAGE, kmeans=3).save(path, optimize=True)


if __name__ == "__main__":
    for page in map(Path, sys.argv[1:]) if sys.argv[1:] else (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        if "pictures/" in page.read_text():
            with tempfile.TemporaryDirectory() as folder:
                for name in follow(page, Path(folder)):
                    pages = [(Path(folder, pdf), number) for pdf, number in PICTURES[name]]
                    draw(pages, ROOT / f"docs/pictures/{name}.png")
