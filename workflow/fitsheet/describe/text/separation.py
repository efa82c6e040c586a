"""What to say when a generalised linear model predicts some rows perfectly."""

from fitsheet import formatting as fmt
from fitsheet.describe.naming import Naming


def separation(naming: Naming) -> str:
    """Say which rows are predicted perfectly, and what that means. The fit must have separation."""
    separated = naming.fit.separation
    assert separated
    rows = fmt.count(separated.rows, "row")
    is_one_cell = bool(separated.shared) and len(separated.shared) == len(separated.predictors)
    if is_one_cell and len(separated.outcomes) == 1:
        if naming.family.is_probability:
            outcome = f"the event {naming.y} {'always' if separated.outcomes[0] else 'never'} occurs"
        else:
            outcome = f"{naming.y} is 0"
        cause = f"In the {rows} with {naming.point(dict(separated.shared))}, {outcome}"
    else:
        which = f"all {rows}" if separated.rows == naming.fit.n else rows
        predictors = fmt.series(map(naming.label, separated.predictors)) or "the model"
        verb = "predict" if len(separated.predictors) > 1 else "predicts"
        cause = f"In {which}, {predictors} {verb} {naming.y} perfectly"
    return f"{cause}, so the data set no limit on the strength of that link (separation)."
