import pytest

from explain import Explainer
from studyapp.errors import StudyError
from studyapp.jobs.explaining import explain_study, load_explanations
from studyapp.jobs.explaining.classifiers import Checkpoint, unload
from studyapp.jobs.explaining.one_label import one_label_warnings
from studyapp.jobs.explaining.run import read_run, settings
from tests.explain.networks import CHAT, PROMPT, build
from tests.explain.test_gradients_cover_per_layer_embeddings import tiny_gemma4
from tests.explain.test_labels_are_scored_where_the_reply_goes import template
from tests.studyapp import made_up
from tests.studyapp.explaining.studies import edited
from tests.studyapp.explaining.test_kinds_of_model import CALLED, explained, study_of

PROMPTED = {"checkpoints": {"d": "lm"}, "prompt": PROMPT, "temperature": 1}


def save(folder, model, tokenizer, chat_template=None):
    tokenizer.chat_template = chat_template
    model.save_pretrained(folder / "lm")
    tokenizer.save_pretrained(folder / "lm")


def test_chat_and_reply_reach_the_model_and_decide_what_is_up_to_date(tmp_path, recwarn):
    save(tmp_path, *build("gpt2", "CausalLM"), CHAT)
    keys = {"chat": False, "reply": "it is"}
    study = study_of(tmp_path, PROMPTED | keys, examples=1)
    (record,) = explained(study)
    assert not [each for each in recwarn if "hardly" in str(each.message)]
    explainer = Explainer(tmp_path / "lm", prompt=PROMPT, labels=["bad", "good"], **keys)
    assert record.scores == pytest.approx(explainer.explain(record.text, "loo").scores)
    assert read_run(study).calibrations[0].warnings == [explainer.warning] != [None]
    with pytest.raises(StudyError, match=r"out of date: \[models.m\] reply"):
        load_explanations(edited(study, 'reply = "it is', 'reply = "so'))
    with pytest.raises(StudyError, match=r"out of date: \[models.m\] chat"):
        load_explanations(edited(study, "chat = false", "chat = true"))


def test_the_keys_enter_no_fingerprint_at_their_defaults(tmp_path):
    found = settings(study_of(tmp_path, PROMPTED | {"chat": True}))
    assert not [key for key in found if key.endswith(("chat", "reply"))]
    assert Checkpoint("lm", prompt=PROMPT).choices == [None, PROMPT, None]
    others = [{}, {"chat": False}, {"reply": "a"}, {"reply": "b"}]
    assert len({tuple(Checkpoint("lm", prompt=PROMPT, **keys).choices) for keys in others}) == 4


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (CALLED | {"chat": False}, "`chat` has no use without a `prompt`"),
        (CALLED | {"reply": "it is"}, "`reply` has no use without a `prompt`"),
        (PROMPTED | {"reply": "{text} is"}, "fixed words"),
    ],
)
def test_a_key_that_cannot_work_is_refused(tmp_path, model, cause):
    with pytest.raises(StudyError, match=cause):
        study_of(tmp_path, model)


@pytest.mark.parametrize(
    ("chat_template", "method", "change"),
    [
        (template(), "loo", None),
        (template(opening="<think>"), "loo", "with the reply's opening completed"),
        (None, "gradient", "per-layer embeddings"),
    ],
)
def test_a_released_run_goes_on_unless_its_scores_were_wrong(
    tmp_path, chat_template, method, change
):
    save(tmp_path, *tiny_gemma4(), chat_template)
    study = study_of(tmp_path, PROMPTED, examples=1, methods=[method], precision="fp32")
    (record,) = explained(study)
    run = read_run(study)
    run.contents = {
        "the hash of the texts of d": run.contents["the hash of the texts of d"],
        "the revision of m for d": record.provenance["model"]["revision"],
    }
    run.prompts = {}
    run.save(study)
    if change:
        with pytest.raises(StudyError, match=f"{change}.*--restart"):
            explain_study(study)
    else:
        explain_study(study)
    assert load_explanations(study) == [record]


def test_an_edited_chat_template_stops_the_run(tmp_path):
    save(tmp_path, *build("gpt2", "CausalLM"), template())
    study = study_of(tmp_path, PROMPTED, examples=1)
    explained(study)
    (tmp_path / "lm" / "chat_template.jinja").write_text(template(first="be kind "))
    unload()
    with pytest.raises(StudyError, match=r"chat template of m for d was.*--restart"):
        explain_study(study)


def with_one_label(records):
    return [each.changed(predicted_label=each.labels[0]) for each in records]


def test_only_a_model_with_one_label_for_several_texts_is_warned_of():
    varied = made_up.records(4)
    constant = [each.changed(model="stuck") for each in with_one_label(varied)]
    (warning,) = one_label_warnings([*varied, *constant])
    assert warning.startswith(f"stuck gives the label “{varied[0].labels[0]}” to all 4 texts")
    assert not list(one_label_warnings(made_up.records(1)))


def test_explain_warns_of_one_label(new_lab):
    lab = new_lab()
    (lab.folder / "explanations.jsonl").unlink()
    texts = [f"good good good bad {n}" for n in range(4)]
    study_of(lab.folder, CALLED, texts=texts)
    assert "Warning: m gives the label “good” to all 3 texts of d" in lab.run("explain")


def test_publish_warns_of_one_label(new_lab):
    assert "to all 2 texts" in new_lab(records=with_one_label(made_up.records(2))).run("publish")
    assert "to all 2 texts" not in new_lab().run("publish")
