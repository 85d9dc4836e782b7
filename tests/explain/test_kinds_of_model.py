import json
import shutil
import sys

import numpy as np
import pytest
import torch
import transformers

from explain import Explainer
from explain.classifiers import devices
from explain.classifiers.base_model import load_base
from tests.explain.games import Spy
from tests.explain.networks import PAIR, TEXT, build, load, loo, plain_logits
from tests.explain.tiny import WORDS, save_tiny_model


def softmax_of(model, tokenizer):
    return lambda text: plain_logits(model, tokenizer, text).softmax(0)


def test_a_model_in_memory_is_explained_and_left_as_it_was(tiny_folder):
    model, tokenizer = load(tiny_folder("gpt2"), dtype=torch.float64)
    expected = loo(softmax_of(model, tokenizer), TEXT)
    model.train()
    before = model.config.to_dict(), tokenizer.backend_tokenizer.to_str()
    explainer = Explainer(model, tokenizer=tokenizer)
    assert explainer.explain(TEXT, "loo").scores == pytest.approx(expected, abs=1e-5)
    explainer.explain(TEXT, "attention")
    assert (model.config.to_dict(), tokenizer.backend_tokenizer.to_str()) == before
    assert model.training and model.dtype == torch.float64 and not tokenizer.split_special_tokens
    assert all(each.requires_grad and each.grad is None for each in model.parameters())


def test_a_pipeline_gives_its_own_confidence(tiny_folder):
    pipeline = transformers.pipeline("text-classification", str(tiny_folder()), device="cpu")
    (own,) = pipeline(TEXT)
    found = Explainer(pipeline).explain(TEXT, "loo")
    assert found.predicted_label == own["label"]
    assert found.confidence == pytest.approx(own["score"], abs=1e-5)


@pytest.mark.parametrize("architecture", ["bert", "roberta", "distilbert", "electra"])
def test_a_pair_takes_the_tokenizers_own_encoding(tiny_folder, architecture):
    pair = ("good", PAIR[1])
    expected = loo(softmax_of(*load(tiny_folder(architecture))), pair)
    found = Explainer(tiny_folder(architecture)).explain(pair, "loo")
    assert found.words == " ".join(pair).split()
    assert found.scores == pytest.approx(expected, abs=1e-5)


def test_a_function_gets_a_pair_as_a_tuple_and_its_record_names_the_parts():
    spy = Spy(lambda pairs: [[0.4, 0.6]] * len(pairs))
    found = Explainer(spy).explain(("a\nb", "c"), "loo")
    assert set(spy.texts) == {("a b", "c"), ("b", "c"), ("a", "c"), ("a b", "")}
    record = found.record(dataset="d", model="m", gold_label="0", part_names=["x", "y"])
    assert {p.name: record.text[p.start : p.end] for p in record.parts} == {"x": "a b", "y": "c"}


@pytest.mark.parametrize(
    ("given", "kept"), [((3, 40), (3, 14)), ((40, 3), (14, 3)), ((40, 30), (8, 8))]
)
def test_the_longer_part_is_cut_first(tiny_folder, given, kept):
    explainer = Explainer(tiny_folder(), max_tokens=20)
    cut = explainer.prepare(tuple("good " * count for count in given))
    assert tuple(len(part.split()) for part in cut) == kept
    assert explainer.prepare(cut) == cut


def test_one_logit_is_two_classes_by_the_sigmoid(tmp_path):
    model, tokenizer = load(save_tiny_model(tmp_path, labels=["toxic"]))
    expected = loo(lambda text: plain_logits(model, tokenizer, text).sigmoid(), TEXT)
    found = Explainer(tmp_path).explain(TEXT, "loo", target="toxic")
    assert found.labels == ["not toxic", "toxic"]
    assert found.scores == pytest.approx(expected, abs=1e-5)


def test_a_multi_label_model_explains_its_target_against_its_absence(tmp_path):
    folder = save_tiny_model(tmp_path, labels=["a", "b", "c"])
    model, tokenizer = load(folder, problem_type="multi_label_classification")
    explainer = Explainer(model, tokenizer=tokenizer)
    found = explainer.explain(TEXT, "loo", target="b")
    expected = loo(lambda text: plain_logits(model, tokenizer, text).sigmoid(), TEXT, 1)
    assert (found.labels, found.scores) == (["not b", "b"], pytest.approx(expected, abs=1e-5))
    chosen = Explainer(model, tokenizer=tokenizer, target="b")
    assert chosen.probabilities([TEXT])[0, 1] == pytest.approx(found.target_confidence)
    assert chosen.faithfulness(found) == explainer.faithfulness(found)
    embeddings = model.get_input_embeddings()(tokenizer(["good"], return_tensors="pt").input_ids)
    value = model(inputs_embeds=embeddings).logits[0, 2].sigmoid()
    slope = (torch.autograd.grad(value, embeddings)[0] * embeddings)[0, 1].sum().item()
    assert explainer.explain("good", "gradient", target="c").scores == pytest.approx([slope], 1e-3)
    with pytest.raises(ValueError, match="multi-label model; name one of a, b, c as `target`"):
        explainer.explain(TEXT)


def test_an_adapter_is_merged_into_a_base_that_has_no_head(tiny_folder, tmp_path, monkeypatch):
    import peft

    base = shutil.copytree(tiny_folder(), tmp_path / "base")
    transformers.AutoModel.from_pretrained(tiny_folder()).save_pretrained(base)
    torch.manual_seed(0)
    model, tokenizer = load(base, id2label=dict(enumerate("abc")))
    settings = peft.LoraConfig(task_type="SEQ_CLS", init_lora_weights=False)
    adapted = peft.get_peft_model(model, settings).eval()
    adapted.save_pretrained(tmp_path / "adapter")
    expected = pytest.approx(loo(softmax_of(adapted, tokenizer), TEXT), abs=1e-5)
    assert Explainer(tmp_path / "adapter").explain(TEXT, "loo").scores == expected
    assert Explainer(adapted, tokenizer=tokenizer).explain(TEXT, "loo").scores == expected
    monkeypatch.setitem(sys.modules, "peft", None)
    with pytest.raises(ValueError, match="the `peft` extra"):
        Explainer(tmp_path / "adapter")


def test_a_special_token_typed_into_a_t5_classifier_is_ordinary_text():
    model, tokenizer = build("t5", "SequenceClassification")
    explainer = Explainer(model, tokenizer=tokenizer)
    assert len(explainer.explain("bad </s> film <s> ok", "loo").scores) == 5
    ids = tokenizer.convert_tokens_to_ids(["▁bad", "▁", *"</s>", "▁", *"<pad>", "</s>"])
    expected = model(torch.tensor([ids])).logits.detach().numpy()
    assert explainer.logits(["bad </s> <pad>"]) == pytest.approx(expected, abs=1e-5)


def test_a_checkpoint_with_only_a_sentencepiece_file_is_loaded(tmp_path):
    import sentencepiece

    model, _ = build("t5", "SequenceClassification")
    model.save_pretrained(tmp_path)
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(WORDS.splitlines() * 5),
        model_prefix=tmp_path / "spiece",
        **{"vocab_size": 40, "pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1, "minloglevel": 2},
    )
    pieces = sentencepiece.SentencePieceProcessor(str(tmp_path / "spiece.model"))
    expected = model(torch.tensor([pieces.encode("a good film", add_eos=True)])).logits
    assert Explainer(tmp_path).logits(["a good film"]) == pytest.approx(expected.detach(), abs=1e-5)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_a_function_may_return_a_tensor_in_half_precision(dtype):
    def predict(texts):
        return torch.tensor([[0.25, 0.75]] * len(texts), dtype=dtype, requires_grad=True)

    for function in (predict, lambda texts: list(predict(texts))):
        assert Explainer(function).probabilities(["x"]) == pytest.approx(np.array([[0.25, 0.75]]))


@pytest.mark.parametrize(
    ("architecture", "cause"),
    [
        ("BertForMultipleChoice", "multiple-choice model.*wrap it in a function"),
        ("BertForTokenClassification", "labels each token"),
        ("BertModel", "SetFit model.*predict_proba"),
    ],
)
def test_a_folder_made_for_another_task_gets_its_real_cause(
    tiny_folder, tmp_path, architecture, cause
):
    folder = shutil.copytree(tiny_folder(), tmp_path / "model")
    getattr(transformers, architecture).from_pretrained(
        tiny_folder(), ignore_mismatched_sizes=True
    ).save_pretrained(folder)
    if architecture == "BertModel":
        (folder / "model_head.pkl").touch()
    with pytest.raises(ValueError, match=cause):
        Explainer(folder)


def test_a_model_in_memory_that_cannot_classify_is_refused(tiny_folder):
    model, tokenizer = load(tiny_folder())
    with pytest.raises(ValueError, match="needs its tokenizer"):
        Explainer(model)
    with pytest.raises(ValueError, match="no classification head"):
        Explainer(model.base_model, tokenizer=tokenizer)


def test_the_approximate_gelu_is_never_taken_for_the_exact_one(tiny_folder, tmp_path):
    config = shutil.copytree(tiny_folder(), tmp_path / "model") / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"hidden_act": "gelu_new"}))
    with pytest.warns(UserWarning, match="not the exact GELU"):
        found = Explainer(config.parent).logits([TEXT])[0]
    assert found == pytest.approx(plain_logits(*load(config.parent), TEXT), abs=1e-6)


def test_no_loader_asks_for_kernels_from_the_hub(tiny_folder, monkeypatch):
    folder, asked = tiny_folder(), []
    monkeypatch.setattr(
        transformers.PreTrainedModel, "set_use_kernels", lambda _, use, *rest: asked.append(use)
    )
    Explainer(folder)
    load_base(str(folder), ["negative", "positive"], seed=0)
    assert asked == [False, False]


def test_on_mps_attention_gets_contiguous_inputs(tiny_folder, monkeypatch):
    explainer, seen = Explainer(tiny_folder()), []

    def attend(*inputs):
        seen.extend(each.is_contiguous() for each in inputs)
        return torch.nn.functional.scaled_dot_product_attention(*inputs)

    monkeypatch.setattr("explain.classifiers.fast.encoder.scaled_dot_product_attention", attend)
    monkeypatch.setattr(torch.Tensor, "is_mps", True, raising=False)
    explainer.logits([TEXT, TEXT])
    assert seen and all(seen)


def test_on_mps_a_model_must_agree_with_the_cpu(tiny_folder, monkeypatch):
    model, _ = load(tiny_folder())
    monkeypatch.setattr(model, "to", lambda device: model)
    assert devices.move(model, torch.device("mps")) is model

    def faulty(device):
        model.bert.encoder.layer[0].attention.self.value.weight.data *= -1
        return model

    monkeypatch.setattr(model, "to", faulty)
    with pytest.raises(ValueError, match="differ from the CPU's"):
        devices.move(model, torch.device("mps"))
