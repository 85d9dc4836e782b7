"""A language model as a classifier: a label's logit is the log-probability of its tokens."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle
from typing import Any, Self

import numpy as np
import torch
from tokenizers import AddedToken
from torch import Tensor

from explain import prompts
from explain.classifiers import probes
from explain.classifiers.base import Need, NoExplanation, Written
from explain.classifiers.chat import in_chat_template
from explain.classifiers.checkpoint import Checkpoint
from explain.classifiers.fast.precision import Pass
from explain.classifiers.fast.prefix_tree import PrefixTree, can_run_trees, window
from explain.classifiers.fast.products import ROW_STEP, Product, Products, weights_of
from explain.classifiers.fast.swapping import with_product
from explain.classifiers.network import Network
from explain.classifiers.tokens import Forward, Tokens, special_tokens, word_shares
from explain.text import Span, Text, parts_of


class PromptedModel(Network):
    def __init__(
        self,
        checkpoint: Checkpoint,
        device: torch.device,
        asking: prompts.Prompt,
        labels: list[str],
        precision: str,
    ) -> None:
        super().__init__(checkpoint, device, precision)
        self.labels, self._asking = labels, asking
        self.takes_options, self._listing = prompts.OPTIONS in asking.text, prompts.OPTIONS
        self._is_causal = not self.model.config.is_encoder_decoder
        self._is_chat = asking.chat and bool(self.tokenizer.chat_template)
        prompt, reply = asking.text, prompts.up_to_label(asking.reply)
        if self._is_chat:
            templated = in_chat_template(self.tokenizer, prompt, is_causal=self._is_causal)
            prompt = templated.prompt
            if templated.adjustments:
                self._facts["template_adjustments"] = templated.adjustments
        self._facts |= {"prompt": prompt, "labels": labels}
        if asking.reply:
            self._facts["reply"] = asking.reply
        if not asking.chat:
            self._facts["chat"] = False
        self.probe_kinds = ("pair",) if prompts.takes_pairs(prompt) else ("single",)
        if prompts.takes_pairs(prompt):
            self.probe_text = "It is not bad.", "It is good."
        self._real_ids: dict[int, int] = {}
        # Tokenizers attach a space to the word that follows it, which here is the label.
        if self._is_causal:
            is_spaced = self._is_chat or reply[:1].isspace()
            prompt += reply if is_spaced else prompts.space_after(prompt) + reply
            self._prompt, self._decoder_reply = self._with_aliases(prompt.rstrip(" ")), []
            before, gap = prompts.fill(self._prompt, self.probe_text)[0], _last_space(prompt)
        else:
            self._prompt = self._with_aliases(prompt)
            before, gap = reply.rstrip(" "), _last_space(reply)
            self._decoder_reply = self.tokenizer.encode(before, add_special_tokens=False)
        self._answers = [self._answer(before, gap + label) for label in labels]
        self._check_answers()
        if self.token_limit and self._is_causal:
            self.token_limit -= max(map(len, self._answers)) - 1
        self._trims = "logits_to_keep" in inspect.signature(self.model.forward).parameters
        self._stems = _stems(self._answers)

    def passes(self) -> Iterator[Pass]:
        def build(products: Products) -> Forward:
            return partial(self._on_tree, self.with_layers(products))

        if can_run_trees(self.model):
            yield Pass("shared prefixes", build)
        yield from super().passes()

    def with_layers(self, products: Products) -> Self:
        second = super().with_layers(products)
        is_one_step = len({tuple(answer[:-1]) for answer in self._answers}) == 1
        head = self.model.get_output_embeddings()
        if products.is_rough and is_one_step and type(head) is torch.nn.Linear:
            product = _only_for([answer[-1] for answer in self._answers], head)
            second.model.set_output_embeddings(with_product(head, product))
        return second

    @contextmanager
    def offering(self, listing: str) -> Iterator[None]:
        # A copy for each item would have to find and check its fast passes again.
        self._listing = listing
        try:
            yield
        finally:
            self._listing = prompts.OPTIONS

    def _with_aliases(self, prompt: str) -> str:
        """Special tokens count in the prompt and not in the text, so the prompt's get other names.

        The names hold a control character, which no cleaned text does.
        """
        longest_first = sorted(
            special_tokens(self.tokenizer).items(), key=lambda s: -len(str(s[1]))
        )
        for index, token in longest_first:
            if token.content in prompt:
                if not self.tokenizer.is_fast:
                    raise ValueError(
                        f"the prompt holds the special token {token.content}, which "
                        f"{type(self.tokenizer).__name__} cannot tell from a typed one"
                    )
                alias = f"\0{index}\0"
                edges = {"lstrip": token.lstrip, "rstrip": token.rstrip}
                self.tokenizer.add_tokens(AddedToken(alias, normalized=False, **edges))
                self._real_ids[self.tokenizer.convert_tokens_to_ids(alias)] = index
                prompt = prompt.replace(token.content, alias)
        return prompt

    def _answer(self, context: str, answer: str) -> list[int]:
        """Tokenise a label where it stands, after the words that come before it."""
        before, after, alone = self.tokenizer(
            [context, context + answer, answer], add_special_tokens=False
        )["input_ids"]
        return after[len(before) :] if after[: len(before)] == before else alone

    def _check_answers(self) -> None:
        for label, answer in zip(self.labels or (), self._answers, strict=True):
            if not answer or self.tokenizer.unk_token_id in answer:
                raise ValueError(f"labels: the model's vocabulary cannot spell {label!r}")
            if self._answers.count(answer) > 1:
                raise ValueError(f"labels: {label!r} and another are the same to the tokenizer")

    def _tokenized(self, filled: list[str], **options: bool) -> Any:
        # A chat template writes its own special tokens.
        return self.tokenizer(
            filled, add_special_tokens=not self._is_chat, verbose=False, **options
        )

    def _ids(self, filled: list[str]) -> list[list[int]]:
        found = self._tokenized(filled)["input_ids"]
        return [[self._real_ids.get(each, each) for each in ids] for ids in found]

    def count_tokens(self, text: Text) -> int:
        return len(self._ids([prompts.fill(self._prompt, text, self._listing)[0]])[0])

    def check_room(self, max_tokens: int) -> None:
        taken = self.count_tokens(("", "") if prompts.takes_pairs(self._prompt) else "")
        if taken >= max_tokens:
            raise ValueError(
                f"the prompt alone takes {taken} tokens, and leaves a text none of max_tokens = "
                f"{max_tokens}; shorten it, or raise that"
            )

    @torch.inference_mode()
    def doubt(self) -> str | None:
        sequences = self.encode(probes.short(self.probe_kinds))
        share = float(self.plain_forward(sequences).exp().sum(dim=1).mean())
        # Damaged weights give NaN, which has an error of its own.
        if not share < prompts.LEAST_LABEL_SHARE:
            return None
        ids = torch.tensor([sequences[0].ids], device=self.model.device)
        token = int(self._output(ids, ()).logits[0, -1].argmax())
        percent = f"{100 * share:.2g}%" if share >= 0.0001 else "less than 0.01%"
        advice = 'Begin its reply with `reply`, as in reply = "The answer is"'
        if self._is_chat:
            advice += ", or set `chat` to false to leave out its chat template"
        return (
            "the model would hardly ever reply with a label, so its predictions may mean little: "
            f"on sample texts the labels hold {percent} of the probability, and it would "
            f"rather write {self.tokenizer.decode([token])!r}. {advice}"
        )

    def lacks(self, need: Need) -> str | None:
        return None if need == "prompt" else super().lacks(need)

    @torch.inference_mode()
    def write(self, text: Text, request: str, max_tokens: int) -> Written:
        frame = "{text}\n" if self._is_causal else "{text}"
        if self._is_chat:
            frame = in_chat_template(self.tokenizer, "{text}", is_causal=self._is_causal).prompt
        asked = prompts.fill(self._with_aliases(self._asking.text), text, self._listing)[0]
        (ids,) = self._ids([prompts.fill(self._with_aliases(frame), f"{asked}\n\n{request}")[0]])
        room = self.token_limit - len(ids) if self.token_limit else max_tokens
        if room < 1:
            raise NoExplanation("the text leaves the model no room to write; lower max_tokens")
        most = min(max_tokens, room) if self._is_causal else max_tokens
        given = torch.tensor([ids], device=self.model.device)
        greedy = {"do_sample": False, "num_beams": 1, "max_new_tokens": most}
        output = self.model.generate(given, attention_mask=torch.ones_like(given), **greedy)
        new = output[0, len(ids) if self._is_causal else 1 :].tolist()
        is_cut = len(new) == most and new[-1] not in self.tokenizer.all_special_ids
        written = self.tokenizer.decode(new, skip_special_tokens=True).replace("\0", "").strip()
        return Written(written, is_cut, {"sampling": {"temperature": 0, "max_tokens": most}})

    def last_states(self, sequences: list[Tokens]) -> Tensor:
        ids = torch.tensor([each.ids for each in sequences], device=self.model.device)
        output = self._output(ids, (), output_hidden_states=True)
        return output["hidden_states" if self._is_causal else "decoder_hidden_states"][-1][:, -1]

    def encode(self, texts: list[Text]) -> list[Tokens]:
        sequences = self._ids([prompts.fill(self._prompt, t, self._listing)[0] for t in texts])
        for ids in sequences:
            # A deletion can add a token, and it is the text that must give way, not the question.
            if self.token_limit and len(ids) > self.token_limit:
                ending = prompts.ending(self._prompt).replace(prompts.OPTIONS, self._listing)
                kept = len(self._ids([ending])[0])
                del ids[self.token_limit - kept : len(ids) - kept]
        return [Tokens(ids or [self.tokenizer.eos_token_id or 0]) for ids in sequences]

    def shares(self, text: Text, spans: list[Span]) -> np.ndarray:
        filled, places = prompts.fill(self._prompt, text)
        found = self._tokenized([filled], return_offsets_mapping=True)
        tokens = [
            None if part is None else offsets
            for part, offsets in zip(found.sequence_ids(), found["offset_mapping"][0], strict=True)
        ]
        second = len(parts_of(text)[0]) + 1
        shifts = places[0][0], places[-1][0] - second
        words = [(s + shifts[s >= second], e + shifts[s >= second]) for s, e in spans]
        return word_shares(filled, tokens, words)

    def run(self, sequences: list[Tokens]) -> Tensor:
        ids = torch.tensor([each.ids for each in sequences], device=self.model.device)
        options = {}
        if not self._is_causal:
            mask = torch.ones_like(ids)
            options["encoder_outputs"] = self.model.get_encoder()(ids, attention_mask=mask)
        steps = {
            stem: self._output(ids, stem, **options).logits[:, -len(stem) - 1 :].log_softmax(-1)
            for stem in dict.fromkeys(self._stems)
        }
        sums = [
            steps[stem][:, range(len(answer)), answer].sum(dim=1)
            for stem, answer in zip(self._stems, self._answers, strict=True)
        ]
        return torch.stack(sums, dim=1)

    def _on_tree(self, faster: Self, sequences: list[Tokens]) -> Tensor:
        """The logits of a causal model, with no token computed twice after the same ones."""
        continued = [each.ids + answer[:-1] for each in sequences for answer in self._answers]
        # Attention within a pass grows with the square of its size.
        size = min(self.tokens_a_batch // 4, window(self.model) - max(map(len, continued)))
        if size < ROW_STEP:
            return faster.plain_forward(sequences)
        tree = PrefixTree(continued)
        # Each is a text's and label's place among the results, a node, and the token due after it.
        cells, nodes, tokens = torch.tensor(
            [
                (cell, node, token)
                for cell, (path, answer) in enumerate(zip(tree.paths, cycle(self._answers)))
                for node, token in zip(path[-len(answer) :], answer, strict=True)
            ]
        ).T
        sums = torch.zeros(len(continued))
        for read, logits in tree.logits(self.model, faster.model, nodes, int(size)):
            here = torch.isin(nodes, read)
            steps = logits.log_softmax(-1)[torch.searchsorted(read, nodes[here]), tokens[here]]
            sums.index_add_(0, cells[here], steps.cpu())
        return sums.view(len(sequences), -1).to(self.model.device)

    @torch.no_grad()
    def last_attention(self, tokens: Tokens) -> Tensor:
        ids = torch.tensor([tokens.ids], device=self.model.device)
        output = self._output(ids, (), output_attentions=True)
        layers = output.attentions if self._is_causal else output.cross_attentions
        return layers[-1][0, :, -1].mean(dim=0)

    def _output(self, ids: Tensor, begun: tuple[int, ...], **options: Any) -> Any:
        """Run the model on the prompt and the beginning of an answer."""
        if self._is_causal:
            ids = torch.cat([ids, ids.new_tensor([begun] * len(ids))], dim=1)
            options |= {"logits_to_keep": len(begun) + 1} if self._trims else {}
        else:
            settings = self.model.generation_config
            start = [settings.decoder_start_token_id, settings.forced_bos_token_id]
            row = [*(each for each in start if each is not None), *self._decoder_reply, *begun]
            options["decoder_input_ids"] = ids.new_tensor([row] * len(ids))
        return self.model(ids, attention_mask=torch.ones_like(ids), use_cache=False, **options)


def _only_for(tokens: list[int], head: Any) -> Product:
    """Score only the labels' last tokens. The others would shift every label's logit alike."""
    weight, bias = (each[tokens] for each in weights_of(head))

    def product(rows: Tensor) -> Tensor:
        scores = torch.nn.functional.linear(rows, weight, bias)
        logits = scores[:, :1].repeat(1, head.out_features)
        logits[:, tokens] = scores
        return logits

    return product


def _stems(answers: list[list[int]]) -> list[tuple[int, ...]]:
    """For each answer, the tokens to run it on. One pass serves all answers that begin its stem."""
    begun = sorted((tuple(answer[:-1]) for answer in answers), key=len, reverse=True)
    return [next(stem for stem in begun if list(stem[: len(a) - 1]) == a[:-1]) for a in answers]


def _last_space(words: str) -> str:
    return " " if words.endswith(" ") else ""
