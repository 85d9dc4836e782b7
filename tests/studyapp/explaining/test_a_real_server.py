"""llama.cpp's own server, running SmolLM2-135M-Instruct. It needs `llama-server` on PATH."""

import json
import shutil

import numpy as np
import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from explain import Explainer, read_records
from tests.llama_cpp import SMOLLM, convert, llama_server

pytestmark = pytest.mark.full

PROMPT = "Is this review Positive or Negative?\n{text}\nAnswer with one word: Positive or Negative."
LABELS = ["Negative", "Positive"]
REVIEWS = [
    "A warm and funny film, though the ending drags.",
    "Dull, slow and far too long.",
    "The cast is lovely but the plot is weak.",
]
QUIZ_PROMPT = "{text}\n{options}\nAnswer with one letter."


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    program = shutil.which("llama-server") or pytest.skip("llama-server is not installed")
    convert(weights := tmp_path_factory.mktemp("llama") / "smollm2.gguf")
    with llama_server(program, weights, "--threads", 1) as address:
        yield address
    weights.unlink()


def test_leave_one_out_agrees_with_transformers(endpoint):
    tokenizer = AutoTokenizer.from_pretrained(SMOLLM)
    model = AutoModelForCausalLM.from_pretrained(SMOLLM, dtype=torch.float32)

    @torch.no_grad()
    def by_the_same_rule(text):
        turn = [{"role": "user", "content": PROMPT.format(text=text)}]
        ids = tokenizer.apply_chat_template(turn, add_generation_prompt=True, return_tensors="pt")
        chances, tokens = model(**ids).logits[0, -1].softmax(0).topk(20)
        starts = [tokenizer.decode(token).lstrip().lower() for token in tokens]
        begins = [[bool(s) and label.lower().startswith(s) for s in starts] for label in LABELS]
        sums = np.array([float(chances[row].sum() or chances[-1]) for row in begins])
        return sums / sums.sum()

    explainers = {
        "rule": Explainer(lambda texts: [*map(by_the_same_rule, texts)], labels=LABELS),
        "local": Explainer(model, tokenizer=tokenizer, prompt=PROMPT, labels=LABELS),
        "served": Explainer(SMOLLM, endpoint=endpoint, prompt=PROMPT, labels=LABELS),
    }
    rule, local, served = (
        np.concatenate([each.explain(text, "loo", target="Positive").scores for text in REVIEWS])
        for each in explainers.values()
    )
    print(
        f"Of {len(served)} scores up to {np.abs(served).max():.3f}, the server's differ by at most "
        f"{np.abs(served - rule).max():.4f} from transformers read by the same rule, and by "
        f"{np.abs(served - local).max():.4f} from the local prompted model."
    )
    assert np.abs(served).max() > 0.05
    assert served == pytest.approx(rule, abs=0.005)
    assert np.corrcoef(served, local)[0, 1] > 0.95


def test_a_quiz_goes_from_justifications_to_a_report(endpoint, new_lab, outside_data):
    screen = {"show": ["text", "prediction", "explanation"], "ask": ["ask", "final"]}
    chat = {"prompt": "Ask.", "type": "chat", "model": "smol", "turns": 3, "max_tokens": 30}
    chat["system"] = "You help with this question: {text}\n{options}"
    columns = {"text_column": "question", "label_column": "correct_answer"}
    options = {letter: f"option{letter}" for letter in "ABCD"}
    served = {"endpoint": endpoint, "served_as": SMOLLM, "prompt": QUIZ_PROMPT}
    lab = new_lab(
        protocol={
            "conditions": {"alone": {}, "justified": {"explanation": "justification"}},
            "phases": [{"name": "main", "items": 4, "screens": [screen]}],
            "questions": {
                "ask": chat,
                "final": {"prompt": "Which is right?", "type": "label", "key": "gold"},
            },
        },
        datasets={"quiz": {"test": "test.csv", "options": options, **columns}},
        models={"smol": served | {"temperature": 1}},
        explain={"examples": 8, "methods": ["justification"], "justification_tokens": 40},
        design={"raters": 2},
    )
    (lab.folder / "explanations.jsonl").unlink()
    shutil.copy(outside_data / "quiz" / "test.csv", lab.folder)
    print(lab.run("explain"))
    records = read_records(lab.folder / "explanations.jsonl")
    assert len({record.prose for record in records}) == 8
    assert all(record.provenance["model"]["fingerprint"] for record in records)
    print(account := lab.run("rehearse"))
    assert "64 answers" in account and f"{SMOLLM} at 127.0.0.1 gave 10 replies" in account
    chats = [json.loads(r["answer"]) for r in lab.table("answers.csv") if r["question"] == "ask"]
    print(chats[0])
    assert len({turn["reply"] for turns in chats for turn in turns}) > 5
    lab.run("analyze", lab.folder / "answers.csv", "--out", lab.folder / "report")
    assert "Justification: prose." in (lab.folder / "report" / "index.html").read_text("utf-8")
    assert "turns" in {row["measure"] for row in lab.table("report/measures.csv")}
