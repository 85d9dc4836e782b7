"""A Hugging Face sequence classifier, of single texts or pairs."""

import inspect
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from explain.classifiers.checkpoint import Checkpoint
from explain.classifiers.fast.encoder import ARCHITECTURES, Encoder
from explain.classifiers.fast.int8 import FusedInt8Products
from explain.classifiers.fast.precision import Pass
from explain.classifiers.fast.products import FloatProducts, Products
from explain.classifiers.network import Network
from explain.classifiers.tokens import Forward, Tokens, in_batches, word_shares
from explain.text import Span, Text, joined, parts_of


class SequenceClassifier(Network):
    def __init__(self, checkpoint: Checkpoint, device: torch.device, precision: str) -> None:
        config = checkpoint.model.config
        if config.num_labels > 1 and config.problem_type == "regression":
            raise ValueError(
                f"{checkpoint.name}: is a regression model of {config.num_labels} outputs; wrap "
                "it in a function that returns the probabilities of two or more classes"
            )
        super().__init__(checkpoint, device, precision)
        self.labels = [str(config.id2label[index]) for index in range(config.num_labels)]
        self.independent_outputs = (
            config.num_labels == 1 or config.problem_type == "multi_label_classification"
        )
        # Decoders refuse a batch without a padding id, even where nothing is padded.
        if getattr(config, "pad_token_id", None) is None:
            config.pad_token_id = -1
        self._takes_types = (
            "token_type_ids" in self.tokenizer.model_input_names
            and "token_type_ids" in inspect.signature(self.model.forward).parameters
            and getattr(config, "type_vocab_size", 2) > 1
        )

    def passes(self) -> Iterator[Pass]:
        config = self.model.config
        is_stock = type(self.model).__module__.startswith("transformers.")
        if is_stock and config.model_type in ARCHITECTURES:
            yield Pass("fast", self._encoder, FloatProducts(torch.float32), FusedInt8Products)
        if is_stock and config.pad_token_id >= 0 and not config.is_encoder_decoder:
            yield Pass("transformers", self._padded, is_a_guess=True)
        yield from super().passes()

    def _padded(self, products: Products) -> Forward:
        # Each batch reads all of the weights, which takes as long as a few dozen tokens do.
        run, padding = self.with_layers(products).run, self.tokens_a_batch // 16
        return in_batches(run, self.tokens_a_batch, padding=padding)

    def _encoder(self, products: Products) -> Forward:
        return in_batches(Encoder(self.model, products), self.tokens_a_batch)

    def count_tokens(self, text: Text) -> int:
        return len(self.tokenizer([text], verbose=False)["input_ids"][0])

    def encode(self, texts: list[Text]) -> list[Tokens]:
        found = self._tokenized(texts)
        types = found["token_type_ids"] if self._takes_types else [None] * len(texts)
        # GPT-style tokenizers give the empty text no token, and a model needs one.
        filler = Tokens([self.tokenizer.eos_token_id or 0], [0] if self._takes_types else None)
        return [
            Tokens(ids, own, not isinstance(text, str)) if ids else filler
            for text, ids, own in zip(texts, found["input_ids"], types, strict=True)
        ]

    def shares(self, text: Text, spans: list[Span]) -> np.ndarray:
        found = self._tokenized([text], return_offsets_mapping=True)
        starts = 0, len(parts_of(text)[0]) + 1
        places = [
            None if part is None else (starts[part] + start, starts[part] + end)
            for part, (start, end) in zip(
                found.sequence_ids(), found["offset_mapping"][0], strict=True
            )
        ]
        return word_shares(joined(text), places or [None], spans)

    def _tokenized(self, texts: list[Text], **options: bool) -> Any:
        # A deletion can add a token, as when a new first word loses its leading space.
        return self.tokenizer(
            texts,
            truncation=self.token_limit is not None,
            max_length=self.token_limit,
            return_attention_mask=False,
            return_token_type_ids=self._takes_types,
            **options,
        )

    def run(self, sequences: list[Tokens]) -> Tensor:
        return self._output(sequences).logits

    def last_states(self, sequences: list[Tokens]) -> Tensor:
        output = self._output(sequences, output_hidden_states=True)
        is_seq2seq = self.model.config.is_encoder_decoder
        return output["decoder_hidden_states" if is_seq2seq else "hidden_states"][-1].mean(dim=1)

    def last_attention(self, tokens: Tokens) -> Tensor:
        states: list[Tensor] = []
        with self.model.base_model.register_forward_hook(lambda *call: states.append(call[2][0])):
            output = self._output([tokens], output_attentions=True)
        # Heads read the first token, the last or all: those are the ones that move the logits.
        (slopes,) = torch.autograd.grad(output.logits[0, 0], states)
        read = slopes[0].any(dim=1)
        is_seq2seq = self.model.config.is_encoder_decoder
        layers = output.cross_attentions if is_seq2seq else output.attentions
        return layers[-1][0][:, read].mean(dim=(0, 1))

    def _output(self, sequences: list[Tokens], **options: Any) -> Any:
        longest = max(map(len, sequences))

        def padded(rows: Iterable[Any], filler: int) -> Tensor:
            filled = [row + [filler] * (longest - len(row)) for row in rows]
            return torch.tensor(filled, device=self.model.device)

        if self._takes_types:
            options["token_type_ids"] = padded((each.types for each in sequences), 0)
        return self.model(
            input_ids=padded((each.ids for each in sequences), self.model.config.pad_token_id),
            attention_mask=padded(([1] * len(each) for each in sequences), 0),
            **options,
        )
