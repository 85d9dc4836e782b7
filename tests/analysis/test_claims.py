"""The five questions' findings say no more than the answers show."""

import re

import numpy as np
import pandas as pd
import pytest

from analysis import Contrast, StudyFacts, contrasts
from analysis.paper.findings import opinion_findings
from analysis.paper.sections import accuracy
from analysis.paper.sections import differences as difference_tables
from analysis.paper.tables import Tables
from analysis.paper.views import results_of
from analysis.rendering.latex import latex
from analysis.report.findings import findings
from analysis.report.notes import notes
from analysis.report.sections import flow
from tests.analysis.tables import one, study

ACL_PAGE = r"\makeatletter\input{size11.clo}\textwidth=455pt \columnsep=17pt \textheight=702pt"


def claims_of(results):
    return [finding.claim for finding in findings(results)]


def warnings(frame, primary=None, declared=True):
    results = results_of(frame, primary)
    return " ".join(notes(results, Tables(results), StudyFacts(), declared))


@pytest.fixture(scope="module")
def scripts():
    """They read nothing, and say yes to Q3 four times in five."""
    frame, rng = study(texts=90, methods=3), np.random.default_rng(0)
    return frame.assign(
        confidence_after=frame["confidence_after"].where(frame["method"] == "random", 0.99),
        q1=rng.choice(["negative", "positive"], len(frame)),
        q3=rng.choice(["yes", "no"], len(frame), p=[0.8, 0.2]),
        q5=rng.choice(["label", "uncertainty", "both"], len(frame)),
    )


def test_scripts_that_mostly_say_yes_are_told_as_below_the_baseline_and_never_better(scripts):
    claims = claims_of(results_of(scripts, None))
    assert re.match(
        r"People scored (19|20|21)\.\d points below the best constant answer", claims[0]
    )
    assert sum("Q3" in claim and "Q1" in claim for claim in claims) == 1
    assert not any("better" in claim for claim in claims)


def test_every_difference_that_the_figure_marks_is_claimed(scripts):
    table = contrasts(scripts)
    claims = " ".join(claims_of(results_of(scripts, None)))
    assert (table["p_holm"] < 0.05).sum() >= 4
    assert claims.count("was higher") - claims.count("excludes 0") == (table["p_holm"] < 0.05).sum()


def test_random_clicks_on_q5_stand_beside_chance_and_the_control(scripts):
    claim = list(opinion_findings(Tables(results_of(scripts, None)).rows))[-1].claim
    control = scripts.query("method == 'random'")["q5"].ne("label").mean()
    assert (
        f"Chance gives 66.7%, since there is no “neither”, and random words got {control:.1%}"
        in claim
    )
    assert "helpful" not in claim


def test_an_interval_that_excludes_0_but_fails_the_correction_is_told_as_both():
    results = results_of(study(texts=90), None)
    table = results.comparisons
    table.loc[table["measure"] == "mean", ["low", "high", "p", "p_holm"]] = 0.01, 0.3, 0.02, 0.06
    [claim] = [claim for claim in claims_of(results) if "Q2" in claim]
    assert "(the interval excludes 0), but that does not survive the correction" in claim
    assert "no detectable" not in claim


def test_with_the_same_keys_the_plain_and_net_contrasts_are_one_test():
    table = contrasts(study(effect=0.15).assign(confidence_after=0.99))
    row = one(table, question="q1", measure="accuracy")
    # Q3 against Q1 net, and the two methods on Q1, Q2 and Q3.
    smaller = (table.loc[~table["primary"], "p"].round(10).unique() < round(row["p"], 10)).sum()
    assert row["p_holm"] == pytest.approx((4 - smaller) * row["p"])
    assert one(table, question="q1", measure="net")["p_holm"] == row["p_holm"]


def test_two_participants_give_no_interval_beyond_what_is_possible():
    frame = study(texts=2).groupby(["text_id", "method"]).head(2)
    table = contrasts(frame.assign(participant=[*"ab"] * 4))
    reach = table[["low", "high"]].abs().max(axis="columns").groupby(table["measure"]).max()
    assert reach.to_dict() == {"accuracy": 1, "net": 1, "rating": 4}


def test_one_person_who_gives_most_answers_brings_a_warning():
    frame = study(texts=100).groupby("text_id").head(1)
    assert "weigh like" not in warnings(study(texts=100))
    busy = frame.assign(participant=["busy"] * 80 + [f"p{n}" for n in range(20)])
    assert "One participant accounts for 80.0% of the answers" in warnings(busy)


def test_confidences_that_tie_through_rounding_are_counted():
    frame = study()
    rounded = frame.round({"confidence": 2, "confidence_after": 2})
    ties = len(rounded.query("confidence == confidence_after")) // 5
    assert ties
    assert f"For {ties} of 60 items, confidence and confidence_after are equal" in warnings(rounded)
    assert "are equal" not in warnings(frame)


def test_a_primary_that_nobody_declared_is_labelled_so():
    assert "No primary comparison was declared" in warnings(study())
    assert "not declared before" in warnings(study(), Contrast(), declared=False)
    assert "declared" not in warnings(study(), Contrast())


def test_the_participant_flow_only_goes_down():
    frame = study()
    frame["excluded"] = frame["participant"] < "p005"
    facts = StudyFacts(flow={"Arrived": 50, "Finished": 38})
    table = flow(results_of(frame, None), facts).data
    assert table.to_numpy().tolist() == [["Arrived", 50], ["Finished", 38], ["In the analysis", 35]]


def test_every_table_fits_a_two_column_papers_width(pdflatex):
    frame = study(texts=6, datasets=2)
    other = frame["method"].map({"loo": "integrated-gradients", "ss": "W" * 40})
    frame = pd.concat([frame, frame.assign(method=other)]).assign(model="bert-base-uncased")
    frame["dataset"] = frame["dataset"].replace({"imdb": "stanfordnlp/imdb_with_a_long_name" * 2})
    found = Tables(results_of(frame, None))
    blocks = [*accuracy.section(found).blocks, *difference_tables.section(found, True).blocks]
    tables = [latex(b, False) for b in blocks if hasattr(b, "grid") and b.grid.rows]
    log = pdflatex(r"\twocolumn" + r"\clearpage".join(tables), ACL_PAGE)
    assert not re.search("Overfull|Float too large", log)
    assert tables[0].count("Label & Unc") == 4
