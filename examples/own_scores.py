"""Study captum's integrated gradients beside leave-one-out. This needs `pip install captum`.

secondguess init gradients --preset demo
python examples/own_scores.py gradients [MODEL]
secondguess rehearse --study gradients
secondguess analyze --study gradients
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from captum.attr import LayerIntegratedGradients
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from explain import Explainer, Explanation, write_records

DISTILBERT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
LABELS, EXAMPLES = ["negative", "positive"], 30

folder, name = Path(sys.argv[1]), sys.argv[2] if sys.argv[2:] else DISTILBERT
explainer = Explainer(name, labels=LABELS, temperature=2.5)
tokenizer = AutoTokenizer.from_pretrained(name)
model = AutoModelForSequenceClassification.from_pretrained(name).eval()
gradients = LayerIntegratedGradients(lambda ids: model(ids).logits, model.get_input_embeddings())


def word_scores(e: Explanation) -> np.ndarray:
    """Sum the attributions of each word's tokens, towards the predicted label."""
    tokens = tokenizer(e.words, is_split_into_words=True, return_tensors="pt")
    ids, words = tokens["input_ids"], tokens.word_ids()
    in_a_word = [place for place, word in enumerate(words) if word is not None]
    baseline = ids.clone()
    baseline[0, in_a_word] = tokenizer.pad_token_id
    by_token = gradients.attribute(ids, baseline, target=LABELS.index(e.predicted_label))
    scores = by_token[0, in_a_word].sum(dim=-1).detach().numpy()
    return np.bincount([words[place] for place in in_a_word], scores, minlength=len(e.words))


records = []
for row in pd.read_csv(folder / "test.csv").sample(frac=1, random_state=0).itertuples():
    loo = explainer.explain(row.text, "loo")
    own = explainer.from_scores(loo.text, word_scores(loo), method="gradients")
    # The five questions need both kinds of word, under every method.
    if all(e.important and e.uncertain for e in (loo, own)):
        names = {"dataset": "reviews", "model": "distilbert", "gold_label": LABELS[row.label]}
        records += [loo.record(**names), own.record(**names)]
    if len(records) == 2 * EXAMPLES:
        break

write_records(folder / "explanations.jsonl", records)
print(f"Wrote {len(records)} explanations to {folder / 'explanations.jsonl'}")
