"""Tiny models of other kinds, in memory, and plain loops to check the explainer against."""

import string

import numpy as np
import torch
import transformers

from tests.explain.tiny import WORDS, _tokenizer

TEXT = "the cast is warmish but the plot drags."
PAIR = ("a good story.", "the film is not so bad")
PROMPT = "film: {text}\nis it good or bad?"
CHAT = (
    "{% for m in messages %}<|endoftext|>{{ m.role }}\n{{ m.content }}<|endoftext|>{% endfor %}"
    "{% if add_generation_prompt %}reply\n{% endif %}"
)
SIZES = {
    "t5": {"d_model": 16, "d_kv": 8, "d_ff": 32, "num_layers": 2, "num_heads": 2},
    "gpt2": {"n_embd": 16, "n_layer": 2, "n_head": 2, "initializer_range": 0.3},
}


def t5_tokenizer():
    """Like every SentencePiece vocabulary, it holds its special tokens as ordinary pieces too."""
    pieces = [(f"▁{word}", -2.0) for word in WORDS.split()]
    pieces += [(each, -6.0) for each in "▁" + string.ascii_lowercase + string.punctuation]
    special = [("<pad>", 0.0), ("</s>", 0.0), ("<unk>", 0.0)]
    return transformers.T5Tokenizer(vocab=special + pieces, extra_ids=0)


def build(kind, loader):
    tokenizer = t5_tokenizer() if kind == "t5" else _tokenizer(kind)
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=len(tokenizer),
        pad_token_id=tokenizer.pad_token_id,
        bos_token_id=None,
        eos_token_id=tokenizer.eos_token_id,
        decoder_start_token_id=0,
        **SIZES[kind],
    )
    with torch.random.fork_rng():
        torch.manual_seed(0)
        return getattr(transformers, f"AutoModelFor{loader}").from_config(config).eval(), tokenizer


def load(folder, **options):
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder, **options)
    return model.eval(), transformers.AutoTokenizer.from_pretrained(folder)


def parts(text):
    return [text] if isinstance(text, str) else list(text)


@torch.no_grad()
def plain_logits(model, tokenizer, text):
    return model(**tokenizer([text], return_tensors="pt")).logits[0]


def loo(probabilities, text, target=None):
    """Leave-one-out by its definition, given the probabilities of one text or pair."""
    whole = np.asarray(probabilities(text))
    target = whole.argmax() if target is None else target
    scores = []
    for side, part in enumerate(parts(text)):
        for place in range(len(part.split())):
            rest = parts(text)
            rest[side] = " ".join(w for i, w in enumerate(part.split()) if i != place)
            less = rest[0] if isinstance(text, str) else tuple(rest)
            scores.append(whole[target] - float(probabilities(less)[target]))
    return scores


def owners(tokenizer, text):
    """Each token's word, or -1, from tokenising ever longer beginnings of the text."""
    encoded, found, word = tokenizer([text]), [], 0
    for part in parts(text):
        words, before = part.split(), 0
        for count in range(1, len(words) + 1):
            upto = len(tokenizer.tokenize(" ".join(words[:count])))
            found += [word] * (upto - before)
            before, word = upto, word + 1
    words = iter(found)
    return np.array([-1 if side is None else next(words) for side in encoded.sequence_ids()])


def by_word(by_token, owner):
    return [float(by_token[owner == word].sum()) for word in range(owner.max() + 1)]
