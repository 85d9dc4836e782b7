import re

import krippendorff
import numpy as np
import pandas as pd
import pytest

from analysis import accuracy, agreement, majority, write_report
from tests.analysis.tables import one, table

# Chen, Du and Ji, arXiv:2201.03742, Table 1: LOO's Label and Unc, then those of SS.
TABLE_1 = {
    ("BERT", "IMDB"): ["63.33", "86.67", "67.50", "87.50"],
    ("BERT", "Toxics"): ["60.00", "86.67", "86.67", "90.00"],
    ("BERT", "Politics"): ["66.67", "83.33", "82.50", "75.00"],
    ("RoBERTa", "IMDB"): ["66.67", "83.33", "80.00", "86.67"],
    ("RoBERTa", "Toxics"): ["80.00", "83.33", "80.00", "86.67"],
    ("RoBERTa", "Politics"): ["63.33", "60.00", "75.00", "65.00"],
}


def test_annotations_built_to_match_the_papers_table_give_its_24_figures(tmp_path):
    rows = [
        {
            "model": model,
            "dataset": dataset,
            "method": method,
            "text_id": f"{method}{i // 5}",
            "q1": "positive" if i < round(float(label) * n / 100) else "negative",
            "q3": "yes" if i < round(float(unc) * n / 100) else "no",
        }
        for (model, dataset), figures in TABLE_1.items()
        for method, n, (label, unc) in [("loo", 30, figures[:2]), ("ss", 120, figures[2:])]
        for i in range(n)
    ]
    assert len(rows) == 900
    summary = write_report(table(*rows), tmp_path)
    expected = [figure for cell in sorted(TABLE_1) for figure in TABLE_1[cell]]
    assert [f"{100 * a:.2f}" for a in accuracy(table(*rows))["accuracy"]] == expected
    for shown in (summary.split("Table 1.")[1], (tmp_path / "table1.tex").read_text()):
        assert re.findall(r"(\d\d\.\d\d) \(100\.0\)", shown) == expected


def rated(ratings):
    """Each value as a label in Q1 and as a rating in Q2."""
    return table(
        *(
            {"text_id": item, "participant": rater, "q1": value, "q2": value, "predicted_label": 1}
            for item, rater, value in ratings
        )
    ).assign(labels="[1, 2, 3, 4, 5]")


def test_alpha_matches_krippendorffs_worked_example(outside_data):
    ratings = pd.read_csv(outside_data / "reference/krippendorff2011.csv").to_numpy()
    assert agreement(rated(ratings))["alpha"][:2].round(3).tolist() == [0.743, 0.815]


@pytest.mark.parametrize("seed", range(5))
def test_alpha_matches_the_krippendorff_package_on_random_tables(seed):
    rng = np.random.default_rng(seed)
    grid = (rng.integers(1, 6, 25) + rng.integers(-2, 2, (4, 25))).clip(1, 5).astype(float)
    grid[rng.random(grid.shape) < 0.35] = np.nan
    ratings = [(item, rater, value) for (rater, item), value in np.ndenumerate(grid)]
    expected = [krippendorff.alpha(grid, level_of_measurement=x) for x in ("nominal", "ordinal")]
    assert agreement(rated(ratings))["alpha"][:2].tolist() == pytest.approx(expected)


def test_datasets_with_their_own_labels_do_not_inflate_agreement():
    ratings = [(0, 0, 1), (0, 1, 2), (1, 0, 1), (1, 1, 1), (2, 0, 2), (2, 1, 2)]
    first = rated(ratings)
    second = first.assign(dataset="other", q1=first["q1"] + 2)
    alone, together = (agreement(f)["alpha"][0] for f in (first, pd.concat([first, second])))
    assert together == pytest.approx(alone)


def test_majority_vote_matches_snow_and_colleagues(outside_data):
    votes = pd.read_csv(outside_data / "reference/snow2008_rte.csv")
    votes.columns = ["text_id", "participant", "q1", "predicted_label"]
    row = one(majority(table(*votes.to_dict("records"))), question="q1")
    assert (row["n"], round(100 * row["accuracy"], 1)) == (800, 89.7)
