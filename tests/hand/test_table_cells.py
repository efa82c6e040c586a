"""A blank cell of a model's table accepts its full value, however near its neighbours are."""

import numpy as np
import pandas as pd

from fitsheet.document.tree import Blank, Document, find


def test_a_cell_accepts_all_that_rounds_to_it_and_not_its_neighbour(build):
    rng = np.random.default_rng(5)
    u, v, w = np.linalg.qr(np.column_stack([np.ones(40), rng.normal(size=(40, 3))]))[0].T[1:]
    data = pd.DataFrame({"a": u, "b": 0.52 * u + v, "c": 0.11 * u + w, "y": rng.normal(size=40)})
    inflation = np.diag(np.linalg.inv(data[["a", "b", "c"]].corr()))
    assert inflation.round(2).tolist() == [1.28, 1.27, 1.01]
    config = """
        datasets: {d: {file: data/d.csv}}
        models: {birds: {data: d, formula: y ~ a + b + c}}
        documents: {sheet: {template: sheet.md.j2}}
    """
    files = {"config/config.yaml": config, "data/d.csv": data.to_csv(index=False)}
    reports = build('{% question %}{{ m.table("vif", blank=["VIF"]) }}{% endquestion %}', files)
    blanks = find([Document.load(reports.parent / "results/documents/sheet-key.json")], Blank)
    accepted = [[blank.low <= value <= blank.high for value in inflation] for blank in blanks]
    assert accepted == np.eye(3, dtype=bool).tolist()
