"""trials.csv, and model.R as R itself runs it."""

import os
import re
import shutil
import subprocess

import numpy as np
import pytest

import analysis
from analysis.answers.checking import check_answers
from analysis.measuring.results import Results
from analysis.rendering import mixed_models
from benchmarks import mixed_design
from benchmarks.mixed_design import MixedDesign
from tests.analysis.experiment.samples import LABEL, asking, rows, simulated

ESTIMATE = re.compile(r"estimate (\S+?)(?: log odds)?, .* from (\d+) answers")
ODD = ['=1+1"); stop("run', "日本\\n 'x'"]


def run_r(folder):
    """Run model.R from another folder, in a locale without Unicode, and return what it prints."""
    if not shutil.which("Rscript"):
        pytest.skip("needs R with lme4, such as Debian's r-cran-lme4")
    command, env = ["Rscript", folder / "model.R"], os.environ | {"LC_ALL": "C"}
    done = subprocess.run(command, capture_output=True, text=True, env=env, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def fitted(answers, protocol, folder):
    results = Results(check_answers(answers, protocol), protocol)
    folder.mkdir()
    analysis.write_csv(results.trials.table, folder / "trials.csv")
    (folder / "model.R").write_text(mixed_models.script(results))
    return results, [(float(value), int(n)) for value, n in ESTIMATE.findall(run_r(folder))]


def test_a_trial_is_a_row_and_carries_its_person_s_questionnaire():
    answers = MixedDesign(20, 1).answers(np.random.default_rng(0))
    answers["excluded"] = answers["participant"].eq("p0")
    found = analysis.trials(answers, mixed_design.protocol()).set_index(["participant", "text_id"])
    kept = answers[~answers["excluded"]]
    final = kept[kept["question"].eq("final")].set_index(["participant", "text_id"])
    assert found.index.equals(final.index)
    assert found["final"].tolist() == final["answer"].tolist()
    assert found["final_right"].tolist() == final["answer"].eq(final["gold_label"]).tolist()
    assert found["final_seconds"].tolist() == final["seconds"].tolist()
    assert found["factor:reason"].tolist() == final["factor:reason"].tolist()
    is_right = final["predicted_label"].eq(final["gold_label"])
    assert found["advice_right"].eq("true").tolist() == is_right.tolist()
    ages = kept[kept["question"].eq("age")].set_index("participant")["answer"]
    assert found["age"].droplevel(1).to_dict() == ages.to_dict()


def test_a_question_named_like_another_column_takes_nothing_s_place():
    protocol = asking(
        LABEL,
        questions={"q": LABEL, "confidence": LABEL},
        phases=[
            {
                "name": "main",
                "items": 2,
                "screens": [{"show": ["text"], "ask": ["q", "confidence"]}],
            }
        ],
    )
    answers = rows(
        {"question": "confidence", "answer": "good", "confidence": 0.8, "predicted_label": "good"}
    )
    (found,) = analysis.trials(answers, protocol).itertuples()
    assert (found.confidence, found.confidence_answer, found.confidence_right) == (0.8, "good", 1)


def test_a_user_s_text_is_written_for_r_as_plain_escapes():
    assert mixed_models.literal('a"\\\n日') == r'"a\U{22}\U{5c}\U{a}\U{65e5}"'


@pytest.mark.full
def test_in_a_balanced_design_lme4_finds_our_differences_whatever_the_names(tmp_path):
    answers = MixedDesign().answers(np.random.default_rng(0))
    answers['column:種類 "a"'] = np.where(
        answers["text_id"].isin([f"t{n}" for n in range(20)]), *ODD
    )
    times = {"question": "final", "measure": "seconds"}
    entries = [times | {"effect": ["reason", "forcing"]}, times | {"effect": 'column:種類 "a"'}]
    entries += [{"question": "trust", "measure": "mean", "effect": "forcing"}]
    results, found = fitted(
        answers, mixed_design.protocol(secondary=entries), tmp_path / "a report"
    )
    assert [n for _, n in found] == [640, 640, 32]
    ours = results.comparisons["difference"].tolist()
    assert [value for value, _ in found] == pytest.approx(ours, abs=1e-3)


@pytest.mark.full
@pytest.mark.parametrize("name", ["simulation", "comparison", "decision"])
def test_a_gain_a_preference_and_a_pair_point_the_same_way_in_lme4(name, tmp_path):
    answers, protocol = simulated(name)
    results, found = fitted(answers, protocol, tmp_path / "report")
    primary = results.declared[0]
    assert found[0][1] == sum(len(sample.totals) for sample in primary.samples)
    assert np.sign(found[0][0]) == np.sign(primary.estimate.value)
