"""`Explainer`, which loads a classifier and runs any method of explanation on it."""

import copy
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from importlib import metadata
from os import PathLike
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from explain import arguments
from explain.calibration import calibrate
from explain.classifiers import load_classifier
from explain.classifiers.base import Aim, DoubtfulModelWarning, NoExplanation
from explain.classifiers.one_item import OneItem
from explain.classifiers.one_output import OneOutput
from explain.explanation import Explanation
from explain.game import Scores, WordGame, blocks
from explain.measures import Faithfulness, measure_faithfulness
from explain.methods.method import Method
from explain.methods.registry import REGISTRY, SCORING, row_of, settings_of
from explain.methods.similar import LabelledTexts
from explain.prompts import checked_prompt
from explain.prose import Prediction, Prose
from explain.rationales import marked_units
from explain.record import text_id
from explain.served.replies import Replies
from explain.served.threads import in_threads
from explain.text import Span, Text, clean_parts, joined, prepared, typed, unjoined
from explain.units import Units
from protocols.version import VERSION

#: The methods that score words for any classifier. `Explainer.methods` lists one model's.
METHODS = tuple(name for name in SCORING if not REGISTRY[name].needs)
NO_PROBABILITIES = "its server gives no log-probabilities"
MAX_WORDS = 1024
# Below this a score is rounding error, and its sign must not earn a word a highlight.
NEGLIGIBLE = 1e-12
# Looking up a library's version reads the disk, and every explanation records several.
version = cache(metadata.version)


class Explainer:
    """Explains a transformers model, a served one, a fitted scikit-learn pipeline, or a function.

    A transformers `model` is a Hub name, a folder, a pipeline, or a model with its `tokenizer`. A
    function takes a list of texts and returns probabilities, a row a text. `labels` names the
    classes in the model's own order, and `temperature` divides the logits. `target` picks one label
    of a multi-label model; for any other, it is the class to explain.

    Texts are cut to `max_tokens`. Each `unit`, which is "word", "sentence" or "character", gets one
    score, and `word_pattern` is a regular expression for a word. `device` is "auto" or a torch
    device. `precision="fp32"` keeps `ss` and `lime` from using bf16 or int8. `as_typed` keeps a
    text's line breaks and markup, and refuses one that is too long in place of cutting it.

    With a `prompt` that holds {text}, the model is a language model that chooses between `labels`.
    `chat=False` leaves out its chat template, and `reply` begins its reply, so that the label
    follows. The attribute `warning` says why to distrust the model, or is None.

    With an `endpoint`, the address of a server that speaks OpenAI's chat completions, `model` is a
    name on that server. It is sent `concurrency` requests at once, and `max_requests` in all.
    `cache` is a file that keeps its replies, so that none is paid for twice.

    >>> def predict(texts):
    ...     good = [0.5 + 0.3 * ("fine" in text) - 0.1 * ("slow" in text) for text in texts]
    ...     return [[1 - chance, chance] for chance in good]
    >>> explainer = Explainer(predict, labels=["bad", "good"])
    >>> explanation = explainer.explain("slow but fine", "loo")
    >>> explanation.predicted_label, round(explanation.confidence, 2)
    ('good', 0.7)
    >>> [round(score, 2) for score in explanation.scores]
    [-0.1, 0.0, 0.3]
    >>> [explanation.words[index] for index in explanation.uncertain]
    ['slow']
    """

    def __init__(
        self,
        model: Any,
        *,
        tokenizer: Any = None,
        prompt: str | None = None,
        chat: bool = True,
        reply: str | None = None,
        temperature: float = 1.0,
        labels: Sequence[str] | None = None,
        target: str | None = None,
        max_tokens: int = 256,
        unit: str = "word",
        word_pattern: str | None = None,
        device: str = "auto",
        precision: str = "auto",
        as_typed: bool = False,
        endpoint: str | None = None,
        concurrency: int = 8,
        max_requests: int | None = None,
        cache: str | PathLike[str] | None = None,
    ) -> None:
        if endpoint is not None:
            model = Replies(
                endpoint, model, concurrency=concurrency, max_requests=max_requests, cache=cache
            )
        # The labelled texts last given to `similar`, with their vectors. Copies share them.
        self._labelled: dict[tuple[Any, ...], LabelledTexts] = {}
        self._as_typed = as_typed
        self._options: dict[str, str] = {}
        self.temperature = temperature
        self._units = Units(unit, word_pattern)
        max_tokens = arguments.whole("max_tokens", max_tokens, 1)
        arguments.one_of("precision", precision, ("auto", "fp32"))
        self._classifier = self._all_outputs = load_classifier(
            model,
            tokenizer=tokenizer,
            prompt=checked_prompt(prompt, chat, reply),
            labels=labels,
            device=device,
            precision=precision,
        )
        self._max_tokens = min(max_tokens, self._classifier.token_limit or max_tokens)
        self._classifier.check_room(self._max_tokens)
        own = self._classifier.labels
        # The names of the outputs that each have a sigmoid, if the model has such.
        self._outputs = (own or []) if self._classifier.independent_outputs else []
        self._labels, self._target = own, target
        if len(self._outputs) == 1:
            self._choose_output(self._outputs[0])
        elif self._outputs and target is not None:
            self._choose_output(arguments.one_of("target", target, self._outputs))
            self._target = None
        if labels is not None:
            self._labels = arguments.label_names(labels, self._labels)
            if self._classifier.independent_outputs:
                self._outputs = self._labels
        if self._target is not None and self._labels:
            arguments.one_of("target", self._target, self._labels)
        self.warning = self._classifier.doubt()
        if self.warning:
            warnings.warn(self.warning, DoubtfulModelWarning, stacklevel=2)

    @property
    def temperature(self) -> float:
        """The number that divides the logits to calibrate them. It can be set."""
        return self._temperature

    @temperature.setter
    def temperature(self, value: float) -> None:
        self._temperature = arguments.positive("temperature", value)

    @property
    def labels(self) -> list[str]:
        """The name of each class, in the order of the columns of `probabilities`."""
        if self._labels is None:
            self._logits(["a text"], rough=False)
        return list(self._labels or ())

    @property
    def methods(self) -> list[str]:
        """The methods that can score words for this model."""
        return [name for name in SCORING if not self._lacks(REGISTRY[name])]

    @property
    def prose_methods(self) -> list[str]:
        """The methods that can explain this model in prose."""
        return [name for name, row in REGISTRY.items() if row.in_prose and not self._lacks(row)]

    @property
    def has_probabilities(self) -> bool:
        """False for a served model that gives no log-probabilities, and so only labels."""
        return self._classifier.has_probabilities

    @property
    def is_served(self) -> bool:
        """Whether the model is behind a server, which may leave a text unanswered."""
        return self._all_outputs.is_served

    @property
    def concurrency(self) -> int:
        """How many threads may use this explainer at once: 1, unless its model is served."""
        return self._all_outputs.concurrency

    @property
    def provenance(self) -> dict[str, Any]:
        """The model, settings and library versions that decide the results, ready for JSON."""
        model = copy.deepcopy(self._classifier.provenance)
        libraries = {name: version(name) for name in ("numpy", "scipy", "icu4py")}
        return {
            "libraries": {"secondguess": VERSION} | libraries | model.pop("libraries"),
            "model": model,
            "temperature": self.temperature,
            "max_tokens": self._max_tokens,
            "unit": self._units.unit,
            "word_pattern": self._units.word_pattern,
        }

    def provenance_of(self, text: Text) -> dict[str, Any]:
        """Return `provenance`, with the date and fingerprint of a server's answer on `text`."""
        provenance = self.provenance
        provenance["model"] |= self._classifier.answered(text)
        return provenance

    def with_options(self, options: Mapping[str, str]) -> Self:
        """Return an explainer for one item, whose `options` map some of the labels to wordings.

        They take the place of {options} in the prompt, and the model chooses among them alone.
        With no options, the result is this explainer.
        """
        if not options:
            return self
        item = copy.copy(self)
        item._options = {label: typed(wording) for label, wording in options.items()}
        item._classifier = OneItem(self._all_outputs, item._options)
        item._labels = list(options)
        return item

    def prepare(self, text: Text) -> Text:
        """Return `text`, or a pair, cleaned and cut at a word. Doing so again changes nothing."""
        count = self._classifier.count_tokens
        return prepared(text, self._units.words, self._max_tokens, count, as_typed=self._as_typed)

    def words(self, text: Text) -> list[str]:
        """List the words, or other units, of `text` once it is prepared. Each gets one score."""
        text = self.prepare(text)
        whole = joined(text)
        return [whole[start:end] for start, end in self._units.spans(text)]

    def marked(self, text: Text, rationale: str) -> list[bool]:
        """Return one boolean for each of `words(text)`: whether `rationale` marks it.

        `rationale` is the text again with *stars* round the marked words, or a JSON list of 0 and
        1, one for each word of the uncut text.
        """
        whole = clean_parts(text, as_typed=self._as_typed)
        return marked_units(whole, self.prepare(text), rationale, self._units)

    def logits(self, texts: Iterable[Text], *, rough: bool = False) -> np.ndarray:
        """Return the uncalibrated logits of `texts`: a row a text, and a column a class.

        Each text is prepared first. `rough` allows bf16 or int8 in place of fp32.
        """
        self._check_probabilities()
        return self._whole_logits(texts, rough)

    def predict(self, texts: Iterable[Text]) -> list[str | None]:
        """Return the label of each of `texts`, or None where a served model gives none."""

        def label(text: Text) -> str | None:
            with suppress(NoExplanation):
                return self.labels[self._whole_logits([text], False).argmax()]
            return None

        if self.is_served:
            return list(in_threads(label, arguments.several_texts(texts), threads=self.concurrency))
        return [self.labels[row.argmax()] for row in self.logits(texts)]

    def probabilities(self, texts: Iterable[Text]) -> np.ndarray:
        """Return the calibrated probabilities of `texts`: a row a text, and a column a class."""
        return calibrate(self.logits(texts), self.temperature)

    def check_method(self, method: str) -> None:
        """Raise ValueError if `method` does not exist, or if this model cannot serve it."""
        row = row_of(method)
        if reason := self._lacks(row):
            others = self.prose_methods if row.in_prose or not self.methods else self.methods
            raise ValueError(
                f"the method {method} needs the model's {row.needs or 'probabilities'}, but "
                f"{reason}; use one of {', '.join(others)}"
            )

    def explain(
        self,
        text: Text,
        method: str = "ss",
        *,
        target: str | None = None,
        seed: int = 0,
        shown: int = 3,
        counts: tuple[int, int] | None = None,
        labelled: Iterable[tuple[Text, str]] | None = None,
        names: Sequence[str] | None = None,
        **options: Any,
    ) -> Explanation:
        """Explain the prediction on `text` by `method`, and return the `Explanation`.

        It picks up to `shown` important words, and as many uncertain ones. `target` is the class to
        explain, if not the predicted one. `seed` fixes the sampling. `counts` tells `random` how
        many important and uncertain words to show. `options` are the methods' own, such as
        `samples`; a method ignores those of the others.

        Prose is always about the predicted label, and calls the labels by `names`, if those are
        given. `similar` chooses from `labelled`, which pairs texts with their labels. A text that
        has no such explanation, or that a served model does not answer, raises `NoExplanation`.
        """
        row, settings = self._checked(method, options)
        shown = arguments.whole("shown", shown, 1)
        seed = arguments.whole("seed", seed, 0)
        explainer, target = self._aimed_at(target)
        given: dict[str, Any] = dict(settings)
        if row.in_prose:
            if row.needs_labelled:
                given["labelled"] = self._with_vectors(labelled)
            return explainer._in_prose(text, method, partial(row.run, **given), names, settings)
        game = explainer._game(text, target)
        if row.seeded:
            # With the seed alone, all texts of one length would share their random draws.
            given["rng"] = np.random.default_rng([seed, int(text_id(game.text), 16)])
            settings["seed"] = seed
        if row.needs:
            aim = Aim(game.target, self.temperature)
            given["internals"] = explainer._classifier.internals(
                self._unjoined(game.text), game.spans, aim
            )
        if row.control:
            pair = arguments.highlight_counts(counts, shown, game.size)
            given["important"], given["uncertain"] = pair
            shown = max(pair)
        scores = row.run(game, **given)
        if "warning" in scores.facts:
            warnings.warn(scores.facts["warning"], stacklevel=2)
        return explainer._explanation(game, method, scores, shown, target, **settings)

    def explain_all(
        self, texts: Iterable[Text], method: str = "ss", *, progress: bool = True, **options: Any
    ) -> list[Explanation]:
        """Return an `Explanation` by `method` for each of `texts`, in order.

        Each row of a table of two columns is a pair. `options` are passed to `explain`, and
        `progress=False` hides the progress bar.
        """
        from tqdm import tqdm

        self.check_method(method)
        several = arguments.several_texts(texts)
        # A bad text at the end must not cost the work on all before it.
        for position, text in enumerate(several):
            try:
                self._spans(self.prepare(text))
            except ValueError as error:
                raise ValueError(f"texts, at position {position}: {error}") from None
        if options.get("labelled") is not None:
            options["labelled"] = list(options["labelled"])
        one = partial(self.explain, method=method, **options)
        found = in_threads(one, several, threads=self.concurrency)
        return list(tqdm(found, method, len(several), unit="text", disable=not progress))

    def from_scores(
        self,
        text: Text,
        scores: ArrayLike,
        *,
        method: str,
        std_errors: ArrayLike | None = None,
        shown: int = 3,
        target: str | None = None,
    ) -> Explanation:
        """Return an `Explanation` of `text` made from your own `scores`, one for each of `words`.

        `method` is the name that they go by in a study, and `std_errors` are their standard errors,
        if any. `shown` and `target` are as for `explain`. The confidences are measured here.
        """
        self._check_probabilities()
        shown = arguments.whole("shown", shown, 1)
        explainer, target = self._aimed_at(target)
        game = explainer._game(text, target)
        own = Scores(
            arguments.per_word("scores", scores, game.size),
            None if std_errors is None else arguments.per_word("std_errors", std_errors, game.size),
        )
        return explainer._explanation(game, method, own, shown, target)

    def confidence_without(
        self, text: Text, deletions: Sequence[Sequence[int]], *, target: str | None = None
    ) -> list[float]:
        """Return the confidence in the label of `text` after each of `deletions`.

        A deletion is a list of indices into `words(text)`. The label is `target`, or else the one
        predicted for the whole text.
        """
        self._check_probabilities()
        explainer, target = self._aimed_at(target)
        game = explainer._game(text, target)
        kept = np.ones((len(deletions), game.size), dtype=bool)
        for row, words in zip(kept, deletions, strict=True):
            row[[arguments.whole("a word's index", each, 0, game.size - 1) for each in words]] = 0
        return game.values(kept).tolist() if len(kept) else []

    def faithfulness(self, explanation: Explanation) -> Faithfulness:
        """Return the comprehensiveness and sufficiency of `explanation` under this model.

        They are the confidence lost without its top words, and with only those words.
        """
        if not isinstance(explanation, Explanation):
            raise ValueError(f"faithfulness takes an explanation, not {type(explanation).__name__}")
        explanation.check_scored()
        self._check_probabilities()
        explainer, label = self._aimed_at(explanation.explained_label)
        game = explainer._game_of(explanation.text, explanation.spans, label)
        return measure_faithfulness(game, explanation.scores)

    def _lacks(self, method: Method) -> str | None:
        if method.needs:
            return self._classifier.lacks(method.needs)
        return None if method.in_prose or self.has_probabilities else NO_PROBABILITIES

    def _check_probabilities(self) -> None:
        if not self.has_probabilities:
            raise ValueError(f"the model has only labels, as {NO_PROBABILITIES}; use `predict`")

    def _whole_logits(self, texts: Iterable[Text], rough: bool) -> np.ndarray:
        ready = [self.prepare(text) for text in arguments.several_texts(texts)]
        tables = [self._logits(ready[block], rough) for block in blocks(len(ready))]
        for text in ready:
            self._classifier.answered(text)
        return np.concatenate(tables) if tables else np.empty((0, len(self.labels)))

    def _with_vectors(self, labelled: Iterable[tuple[Text, str]] | None) -> LabelledTexts:
        examples = arguments.labelled_texts(labelled)
        if (found := self._labelled.get(examples)) is None:
            ready = [(self.prepare(text), label) for text, label in examples]
            found = LabelledTexts(self._all_outputs, ready)
            self._labelled.clear()
            self._labelled[examples] = found
        return found

    def _in_prose(
        self,
        text: Text,
        method: str,
        write: Callable[[Prediction], Prose],
        names: Sequence[str] | None,
        settings: dict[str, Any],
    ) -> Explanation:
        game = self._game(text, None)
        ready, labels = self._unjoined(game.text), self.labels
        if names is not None and len(names) != len(labels):
            raise ValueError(f"names: give one for each of the labels {labels}")
        prose = write(
            Prediction(self._classifier, ready, game, [*(names or labels)], self._options)
        )
        return Explanation(
            method=method,
            text=game.text,
            spans=game.spans,
            labels=labels,
            predicted_label=labels[game.predicted],
            confidence=game.confidence if self.has_probabilities else None,
            scores=[],
            std_errors=None,
            important=[],
            uncertain=[],
            confidence_after=None,
            provenance=self.provenance_of(ready) | settings | prose.facts,
            options=self._options,
            as_typed=self._as_typed,
            prose=prose.markdown,
            deleted=prose.deleted,
            label_after=None if prose.label_after is None else labels[prose.label_after],
        )

    def _checked(self, method: str, options: dict[str, Any]) -> tuple[Method, dict[str, Any]]:
        self.check_method(method)
        known = {option.name for row in REGISTRY.values() for option in row.options}
        if unknown := options.keys() - known:
            raise ValueError(
                f"no method has the option {min(unknown)}; they have {', '.join(sorted(known))}"
            )
        return row_of(method), settings_of(method, options)

    def _choose_output(self, name: str) -> None:
        self._classifier = OneOutput(self._all_outputs, self._outputs.index(name), name)
        self._labels = self._classifier.labels

    def _aimed_at(self, target: str | None) -> tuple[Self, str | None]:
        """Resolve `target`, and return with it an explainer that has it among its classes."""
        target = self._target if target is None else target
        is_class = not self._classifier.independent_outputs and target in (self._labels or ())
        if target is None or is_class or len(self._outputs) < 2:
            return self, target
        aimed = copy.copy(self)
        aimed._choose_output(arguments.one_of("target", target, self._outputs))
        return aimed, target

    def _spans(self, text: Text) -> list[Span]:
        spans = self._units.spans(text)
        if not spans:
            is_empty = not joined(text).strip()
            unmatched = f"nothing matches word_pattern {self._units.word_pattern}"
            raise ValueError(f"the text has no words: {'it is empty' if is_empty else unmatched}")
        if len(spans) > MAX_WORDS:
            raise ValueError(
                f"the text has {len(spans):,} {self._units.unit}s, and at most {MAX_WORDS:,} can "
                "be explained; lower max_tokens"
            )
        return spans

    def _game(self, text: Text, target: str | None) -> WordGame:
        text = self.prepare(text)
        if self._as_typed and not isinstance(text, str):
            raise ValueError("the words of a pair cannot be scored with as_typed; leave that out")
        return self._game_of(joined(text), self._spans(text), target)

    def _game_of(self, text: str, spans: list[Span], target: str | None) -> WordGame:
        self._classifier.answered(self._unjoined(text))
        index = None
        if target is not None:
            if self._labels is None:
                self._logits([self._unjoined(text)], rough=False)
            index = self.labels.index(arguments.one_of("target", target, self.labels))
        return WordGame(
            text,
            spans,
            lambda texts, rough: calibrate(
                self._logits([*map(self._unjoined, texts)], rough), self.temperature
            ),
            index,
            rounds=self._classifier.provenance.get("precision", "fp32") != "fp32",
        )

    def _unjoined(self, text: str) -> Text:
        return text if self._as_typed else unjoined(text)

    def _logits(self, texts: list[Text], rough: bool) -> np.ndarray:
        if self._classifier.independent_outputs:
            raise ValueError(
                f"this is a multi-label model; name one of {', '.join(self._outputs)} as `target`"
            )
        logits = self._classifier.logits(texts, rough)
        classes = logits.shape[1]
        # A function shows how many classes it has only when it is called.
        self._labels = self._labels or [str(index) for index in range(classes)]
        if classes != len(self._labels):
            raise ValueError(f"the model returned {classes} classes for the labels {self._labels}")
        if not np.isfinite(logits).all():
            raise ValueError("the model returned NaN or infinity; its weights may be damaged")
        return logits

    def _explanation(
        self,
        game: WordGame,
        method: str,
        scores: Scores,
        shown: int,
        target: str | None,
        **settings: Any,
    ) -> Explanation:
        values = np.where(np.abs(scores.values) < NEGLIGIBLE, 0.0, scores.values)
        uncertain = strongest(-values, shown)
        is_predicted = game.target == game.predicted
        predicted = game if is_predicted else self._game_of(game.text, game.spans, None)
        return Explanation(
            method=method,
            text=game.text,
            spans=game.spans,
            labels=self.labels,
            predicted_label=self.labels[game.predicted],
            confidence=predicted.confidence,
            scores=values.tolist(),
            std_errors=None if scores.std_errors is None else scores.std_errors.tolist(),
            important=strongest(values, shown),
            uncertain=uncertain,
            confidence_after=predicted.without(uncertain),
            provenance=self.provenance_of(self._unjoined(game.text)) | settings | scores.facts,
            target=target,
            target_confidence=None if target is None else game.confidence,
            options=self._options,
            as_typed=self._as_typed,
        )


def strongest(scores: np.ndarray, count: int) -> list[int]:
    """Return the indices of up to `count` of the highest positive scores, highest first."""
    return [int(word) for word in np.argsort(-scores, kind="stable")[:count] if scores[word] > 0]
