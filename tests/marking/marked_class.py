"""Mark responses to a template without a build, for the tests of what goes back."""

from document.composing import composed

from fitsheet.document.layout import Layout
from fitsheet.marking.judging.marks import mark_paper
from fitsheet.marking.results import Script, Submission
from fitsheet.record.holder import Holder
from fitsheet.record.keys import paper_of

HANDOUT = Holder("handout")


def key_of(template, **names):
    return composed(template, is_key=True, **names)


def script_of(key, responses, id="7", holder=HANDOUT):
    """Any item that `responses` leaves out is empty. With None, nothing was handed in."""
    paper = paper_of(key, holder, Layout())
    submission = None
    if responses is not None:
        submission = Submission(id=id, responses={item.item_id: "" for item in paper.items} | responses)
    return Script(
        id=id,
        version=holder.id if holder.kind == "version" else "",
        paper=holder.stem,
        has_submission=responses is not None,
        marks=mark_paper(paper, submission),
    )
