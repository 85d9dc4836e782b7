"""Real people's answers, through `import_results` and `analyze`, give the published figures."""

from pathlib import Path

import pandas as pd
import pytest

import analysis
from tests.analysis.experiment.test_trials_for_r import ESTIMATE, run_r

EXAMPLES = Path(__file__).parents[3] / "examples"
FILES = {"zhang_2023": "zhang_2023_trials.csv.gz", "deverna_2024": "deverna_2024_belief.csv.gz"}


@pytest.fixture
def imported(new_lab, outside_data):
    def run(example):
        lab, file = new_lab(), outside_data / "answers" / FILES[example]
        lab.run("import_results", file, "--map", EXAMPLES / example / "map.toml")
        return lab, EXAMPLES / example / "protocol.toml"

    return run


def report_on(lab, protocol):
    lab.run("analyze", lab.folder / "answers.csv", "--protocol", protocol)
    return lab.folder / "report"


def check_zhang(measures, comparisons):
    final = measures[measures["question"].eq("final")]
    table = final.pivot(index="condition", columns="measure", values="estimate")
    assert table[["weight_on_advice", "accuracy", "brier"]].round(4).to_numpy().tolist() == [
        [0.3772, 0.5617, 0.6737],
        [0.4573, 0.5934, 0.6718],
        [0.3551, 0.5310, 0.7124],
        [0.3599, 0.5845, 0.6425],
    ]
    assert table["seconds"].round(3).tolist() == [9.589, 11.846, 9.096, 11.792]
    weights = final[final["measure"].eq("weight_on_advice")]
    assert (weights["participants"].tolist(), weights["n"].sum()) == ([24, 32, 28, 34], 2455)
    assert comparisons["difference"].round(4).tolist() == [0.0424, -0.0597, -0.0753]


def test_zhang_s_people_give_the_recounted_table(imported):
    lab, protocol = imported("zhang_2023")
    answers = pd.read_csv(lab.folder / "answers.csv")
    check_zhang(analysis.measures(answers, protocol), analysis.comparisons(answers, protocol))


@pytest.mark.full
def test_zhang_s_report_has_the_author_s_own_weights_and_lme4_agrees(imported, outside_data):
    report = report_on(*imported("zhang_2023"))
    ours = pd.read_csv(report / "comparisons.csv")
    check_zhang(pd.read_csv(report / "measures.csv"), ours)
    trials = pd.read_csv(report / "trials.csv")
    theirs = pd.read_csv(outside_data / "answers" / FILES["zhang_2023"])
    weights = trials.set_index(["participant", "text_id"])["final_weight_on_advice"].dropna()
    theirs = theirs.set_index(["participant_id", "question_id"])["weight_on_advice"]
    assert weights.tolist() == pytest.approx(theirs[weights.index].tolist(), abs=1e-6)
    fitted = ESTIMATE.findall(run_r(report))
    assert [int(n) for _, n in fitted] == [2455] * 3
    assert [float(value) for value, _ in fitted] == pytest.approx(
        ours["difference"].tolist(), abs=0.03
    )


@pytest.mark.full
def test_deverna_et_al_s_report_has_their_cells_and_discernment_and_lme4_agrees(imported):
    report = report_on(*imported("deverna_2024"))
    found = pd.read_csv(report / "measures.csv", dtype={"value": str})
    cells = found[found["measure"].eq("share:yes") & found["by"].eq("gold")]
    assert cells.groupby("condition")["estimate"].agg(lambda s: s.round(4).tolist()).to_dict() == {
        "control": [0.3071, 0.7000],
        "forced": [0.3354, 0.6834],
        "optional": [0.2946, 0.6849],
        "human": [0.2828, 0.8563],
    }
    changes = pd.read_csv(report / "comparisons.csv")["difference"]
    assert changes.round(4).tolist() == [-0.0450, -0.0027, 0.1806]
    forced, optional, human = (float(value) for value, _ in ESTIMATE.findall(run_r(report)))
    assert forced < optional < human
    assert forced < 0 < human
