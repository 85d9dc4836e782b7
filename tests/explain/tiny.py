"""A tiny Hugging Face classifier that needs no network."""

import string
from pathlib import Path

import torch
import transformers
from tokenizers import pre_tokenizers

WORDS = """the a an and but or not no is was are it this that i of to in with very too so all at
film movie plot cast acting story ending music script good great warm fine funny lovely best love
bad dull awful slow weak boring worst hate drags"""
SENTENCES = ["good", "bad plot", "the cast is warm but the plot drags.", "Number 7, I love it!"]


def save_tiny_model(folder, *, architecture="bert", labels=("negative", "positive"), seed=0):
    """Save a classifier with random weights, large enough that every word moves its prediction.

    `architecture` is a transformers model type: bert, distilbert, roberta, electra or gpt2.
    """
    tokenizer = _tokenizer(architecture)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    inner = {"distilbert": "hidden_dim", "gpt2": "n_inner"}.get(architecture, "intermediate_size")
    config = transformers.AutoConfig.for_model(
        architecture,
        vocab_size=len(tokenizer),
        max_position_embeddings=514 if architecture == "roberta" else 512,
        initializer_range=0.2,
        id2label=dict(enumerate(labels)),
        label2id={label: index for index, label in enumerate(labels)},
        pad_token_id=tokenizer.pad_token_id,
        bos_token_id=tokenizer.bos_token_id,
        eos_token_id=tokenizer.eos_token_id,
        **sizes,
        **{inner: 64},
    )
    with torch.random.fork_rng(), torch.no_grad():
        torch.manual_seed(seed)
        model = transformers.AutoModelForSequenceClassification.from_config(config).eval()
        for name, parameter in model.named_parameters():
            if name.endswith("bias"):
                parameter.normal_(std=0.1)
            # Words should matter more than where they stand.
            if "word_embeddings" in name:
                parameter *= 5
        _balance_classes(model, tokenizer)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return Path(folder)


def _balance_classes(model, tokenizer):
    output = [module for module in model.modules() if isinstance(module, torch.nn.Linear)][-1]
    if output.bias is not None:
        words = WORDS.split()
        texts = SENTENCES + [" ".join(words[start::5]) for start in range(5)]
        logits = [model(**tokenizer(text, return_tensors="pt")).logits for text in texts]
        output.bias -= torch.cat(logits).mean(dim=0)


def _tokenizer(architecture):
    if architecture in ("roberta", "gpt2"):
        merges = [("Ġ", letter) for letter in string.ascii_lowercase]
        special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
        tokens = special if architecture == "roberta" else ["<|endoftext|>"]
        tokens += sorted(pre_tokenizers.ByteLevel.alphabet()) + ["".join(pair) for pair in merges]
        kind = (
            transformers.GPT2Tokenizer if architecture == "gpt2" else transformers.RobertaTokenizer
        )
        return kind(vocab={token: index for index, token in enumerate(tokens)}, merges=merges)
    characters = string.ascii_lowercase + string.digits
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS.split(), *string.punctuation]
    tokens = dict.fromkeys([*tokens, *characters, *(f"##{each}" for each in characters)])
    distilled = architecture == "distilbert"
    kind = transformers.DistilBertTokenizer if distilled else transformers.BertTokenizer
    return kind(vocab={token: index for index, token in enumerate(tokens)})
