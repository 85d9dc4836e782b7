import pandas as pd
import pytest
import tomli_w

from explain import Explainer
from studyapp.errors import StudyError
from studyapp.folder.study import load_study
from studyapp.jobs.explaining import estimate_seconds
from tests.explain.networks import build
from tests.studyapp.explaining.studies import sentences, write_protocol
from tests.studyapp.explaining.test_kinds_of_model import CALLED, explained

PROMPT = "{text}\n{options}\nwhich is it?"
PROMPTED = {"checkpoints": {"quiz": "lm"}, "prompt": PROMPT}
OPTIONS = {"options": {"a": "one", "b": "two", "c": "three"}}


def quiz(folder, model, dataset=OPTIONS):
    # One text stands in two rows, whose options differ.
    texts = [*sentences(11), sentences(1)[0]]
    cells = {"one": sentences(12, 1, (1, 2)), "two": ["", "a {text}"] * 6, "three": "so so"}
    table = pd.DataFrame({"text": texts, "label": ["a", "c"] * 6, **cells})
    table.to_csv(folder / "quiz.csv", index=False)
    write_protocol(folder, show=["prediction", "confidence"])
    keys = {
        "study": {"protocol": "protocol.toml"},
        "datasets": {"quiz": {"dev": "quiz.csv", "test": "quiz.csv", **dataset}},
        "models": {"m": model},
        "explain": {"examples": 12, "methods": ["loo"]},
    }
    (folder / "study.toml").write_text(tomli_w.dumps(keys))
    return load_study(folder)


@pytest.mark.filterwarnings("ignore:the model would hardly")
def test_each_item_is_explained_as_if_its_options_were_typed_into_the_prompt(tmp_path):
    model, tokenizer = build("gpt2", "CausalLM")
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path / "lm")
    study = quiz(tmp_path, PROMPTED)
    assert estimate_seconds(study)
    records = explained(study)
    assert {tuple(record.labels) for record in records} == {("a", "c"), ("a", "b", "c")}
    for record in [each for each in records if "b" not in each.labels][:2]:
        typed = PROMPT.replace("{options}", f"a. {record.options['a']}\nc. so so")
        keys = {"labels": ["a", "c"], "temperature": record.provenance["temperature"]}
        alone = Explainer(tmp_path / "lm", prompt=typed, **keys).explain(record.text, "loo")
        assert record.predicted_label == alone.predicted_label
        assert [record.confidence, *record.scores] == pytest.approx(
            [alone.confidence, *alone.scores], abs=1e-5
        )


@pytest.mark.parametrize("model", [CALLED, PROMPTED | {"prompt": "{text}"}])
def test_a_model_that_would_never_see_the_options_is_refused(tmp_path, model):
    with pytest.raises(StudyError, match="would never see the `options`"):
        quiz(tmp_path, model)


def test_a_prompt_with_options_needs_a_dataset_with_some(tmp_path):
    with pytest.raises(StudyError, match="needs `options`, for the prompt"):
        explained(quiz(tmp_path, PROMPTED, {}))
