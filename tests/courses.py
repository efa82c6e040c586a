"""A course with a homework, an exam and a worksheet, for the tests of issuing."""

import shutil
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from types import SimpleNamespace

from helpers import ROOT, run

from fitsheet import InputError
from fitsheet.cli import issue as issue_command
from fitsheet.config.loading import load_project
from fitsheet.pipeline import issuing, receipts
from fitsheet.pipeline.dispatch import run_step
from fitsheet.pipeline.planning.publication import publish_job
from fitsheet.pipeline.planning.request import FORMATS, Request
from fitsheet.publish.summary import read_outcome

CONFIG = Path("config/config.yaml")
ROSTER = Path("data/class [A].csv")
BIRDS = Path("data/birds.csv")
TREES = Path("data/trees.csv")
HOMEWORK = Path("templates/homework.md.j2")
EXAM = Path("templates/exam.md.j2")
WORKSHEET = Path("templates/worksheet.md.j2")
SLOPE = '{% question points=1 %}Find the slope. {{ numeric("Slope", m.slope) }}{% endquestion %}\n'
COURSE = {
    CONFIG: f"""\
course: {{term: Spring 2027}}
seed: 1
datasets:
  birds: {{file: {BIRDS}}}
  trees: {{file: {TREES}, share: true}}
models:
  birds: {{data: birds, formula: WingLength ~ Weight}}
  trees: {{data: trees, formula: Volume ~ Girth}}
documents:
  homework:
    template: homework.md.j2
    roster: {ROSTER}
    name_column: name
    variant: {{model: birds}}
  exam:
    template: exam.md.j2
    versions: [A, B]
    key: public
  worksheet:
    template: worksheet.md.j2
""",
    Path(".gitignore"): (ROOT / "templates/starter/gitignore").read_text() + "/data/class*\n",
    ROSTER: "id,name\n0042,Zebedee Quux\n0043,Yolanda Xyzzy\n",
    BIRDS: (ROOT / BIRDS).read_text(),
    TREES: (ROOT / TREES).read_text(),
    HOMEWORK: """\
Some prose.
{% question points=2 %}{{ numeric("Own slope", models.birds.slope) }}{% endquestion %}
{% question points=1 %}{{ numeric("Common", models.trees.sigma) }}{% endquestion %}
{% question points=1 %}{{ choice("red green blue black white".split(), correct="A", shuffle=true) }}
{% endquestion %}""",
    EXAM: f"""\
{{% set m = models.trees %}}Some prose.
{{% pool 1 %}}
{SLOPE}{{% question points=1 %}}Find b0. {{{{ numeric("Intercept", m.intercept) }}}}{{% endquestion %}}
{{% endpool %}}
{{% question points=1 %}}{{{{ choice("ant bee cat dog elk".split(), correct="A", shuffle=true) }}}}
{{% endquestion %}}""",
    WORKSHEET: """\
Some prose.
{% question id="first", points=1 %}{{ numeric("Share", models.trees.r_squared) }}{% endquestion %}
{% question id="second", points=1 %}{{ true_false("Trees grow.", true) }}{% endquestion %}
{% question id="third", points=1 %}{{ numeric("Rows", models.trees.n + 100) }}{% endquestion %}""",
}
COURSE = {str(path): content for path, content in COURSE.items()}


def build(*only, formats=FORMATS):
    """Build the project in the current folder, in this process. Return the remarks and the jobs that ran."""
    plan = issuing.plan_with_records(load_project(Path()))
    publish = publish_job(plan, Request(only, formats))
    publication, _page, papers = publish.settings
    if publication.refusal:
        raise InputError(publication.refusal)
    ran = _run(plan, plan.graph.dependencies(publish))
    run_step(publish.step, publish.inputs, publish.outputs, publish.recipe, publish.log)
    remarks = read_outcome().remarks + issuing.complete(plan, papers)
    return SimpleNamespace(remarks="\n".join(remarks), ran=ran)


def issue(name, monkeypatch, correct=False, retire=False):
    """Run `fitsheet issue` with its builds in this process, and return what it printed."""

    def compose(*_arguments):
        plan = issuing.plan_with_records(load_project(Path()))
        _run(plan, [paper.key for paper in plan.papers[name]])

    def publish(_command):
        print(build(name).remarks)
        return SimpleNamespace(returncode=0)

    monkeypatch.setattr(issue_command, "build_quietly", compose)
    monkeypatch.setattr(issue_command, "subprocess", SimpleNamespace(run=publish))
    with redirect_stdout(StringIO()) as printed:
        issue_command.run(SimpleNamespace(name=name, project=Path(), correct=correct, retire=retire))
    return printed.getvalue()


def clone(project, folder):
    """Copy just what git would track, and return the paths of those files."""
    run("git", "init", "--quiet", cwd=project)
    tracked = run("git", "ls-files", "-z", "--others", "--exclude-standard", cwd=project).split("\0")[:-1]
    for path in tracked:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(project / path, folder / path)
    return tracked


def _run(plan, targets):
    jobs = receipts.stale(Path(), plan.graph.closure(targets))
    for job in jobs:
        try:
            run_step(job.step, job.inputs, job.outputs, job.recipe, job.log)
        except InputError as error:
            raise job.placed(error) from None
        receipts.write(job, [])
    return [job.name for job in jobs]
