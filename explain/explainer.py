"""The way in: a classifier, its calibration, and every method."""

import copy
import warnings
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import metadata
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from explain import arguments
from explain.calibration import calibrate
from explain.classifiers import load_classifier
from explain.classifiers.base import Aim, DoubtfulModelWarning
from explain.classifiers.one_output import OneOutput
from explain.explanation import Explanation
from explain.game import Scores, WordGame, blocks
from explain.measures import Faithfulness, measure_faithfulness
from explain.methods.method import Method
from explain.methods.registry import REGISTRY
from explain.prompts import checked_prompt
from explain.rationales import marked_units
from explain.record import text_id
from explain.text import Span, Text, clean_parts, cut, joined, unjoined
from explain.units import Units

#: Those that work on any classifier. `Explainer.methods` has all that one model can serve.
METHODS = tuple(name for name, method in REGISTRY.items() if not method.needs)
MAX_WORDS = 1024
# Below this a score is rounding error, and its sign must not earn a word a highlight.
NEGLIGIBLE = 1e-12
# Looking one up reads the disk, and every explanation records several.
version = cache(metadata.version)


class Explainer:
    """Explain a transformers model, a fitted scikit-learn pipeline, or a function.

    A transformers model is a Hub name, a folder, a pipeline, or a model with its `tokenizer`; with
    a `prompt` that holds {text}, it is a language model that chooses between `labels`. A function
    takes a list of texts and returns probabilities, a row a text. `labels` names the classes in
    the model's own order. `target` picks one label of a multi-label model; for any other, it is
    the class to explain. `precision="fp32"` keeps `ss` and `lime` from using bf16 or int8.

    With a `prompt`, `chat=False` leaves out the model's chat template, and `reply` begins the
    reply, so that the label follows it. `warning` says why to distrust the model, or is None.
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
    ) -> None:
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
        """The methods that this model can serve."""
        return [name for name, method in REGISTRY.items() if not self._lacks(method)]

    @property
    def provenance(self) -> dict[str, Any]:
        """All that decides this explainer's results, ready for JSON."""
        model = copy.deepcopy(self._classifier.provenance)
        libraries = {name: version(name) for name in ("secondguess", "numpy", "scipy", "icu4py")}
        return {
            "libraries": libraries | model.pop("libraries"),
            "model": model,
            "temperature": self.temperature,
            "max_tokens": self._max_tokens,
            "unit": self._units.unit,
            "word_pattern": self._units.word_pattern,
        }

    def prepare(self, text: Text) -> Text:
        """Clean a text or pair and cut it at a word boundary. Doing so again changes nothing."""
        count = self._classifier.count_tokens
        return cut(clean_parts(text), self._units.words, self._max_tokens, count)

    def words(self, text: Text) -> list[str]:
        """List the words of the prepared text, or its other units: each gets one score."""
        text = self.prepare(text)
        whole = joined(text)
        return [whole[start:end] for start, end in self._units.spans(text)]

    def marked(self, text: Text, rationale: str) -> list[bool]:
        """Say of each of `words` whether the rationale marks it.

        The rationale is the text again with *stars* round the marked words, or a JSON list of 0
        and 1, one for each word of the uncut text.
        """
        return marked_units(clean_parts(text), self.prepare(text), rationale, self._units)

    def logits(self, texts: Iterable[Text], *, rough: bool = False) -> np.ndarray:
        """Prepare each text and give its uncalibrated logits: in fp32, unless `rough`."""
        prepared = [joined(self.prepare(text)) for text in arguments.several_texts(texts)]
        tables = [self._logits(prepared[block], rough) for block in blocks(len(prepared))]
        return np.concatenate(tables) if tables else np.empty((0, len(self.labels)))

    def probabilities(self, texts: Iterable[Text]) -> np.ndarray:
        """Prepare each text and give its calibrated probabilities."""
        return calibrate(self.logits(texts), self.temperature)

    def check_method(self, method: str) -> None:
        """Refuse a method that does not exist, or that this model cannot serve."""
        row = REGISTRY[arguments.one_of("method", method, tuple(REGISTRY))]
        if reason := self._lacks(row):
            raise ValueError(
                f"the method {method} needs the model's {row.needs}, but {reason}; use one of "
                f"{', '.join(self.methods)}"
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
        **options: Any,
    ) -> Explanation:
        """Score each word, and pick up to `shown` important and `shown` uncertain ones.

        `target` is the class to explain, if not the predicted one. `counts` tells `random` how
        many important and uncertain words to show. `options` are the methods' own, such as
        `samples`; a method ignores those of the others.
        """
        row, settings = self._checked(method, options)
        shown = arguments.whole("shown", shown, 1)
        seed = arguments.whole("seed", seed, 0)
        explainer, target = self._aimed_at(target)
        game = explainer._game(text, target)
        given: dict[str, Any] = dict(settings)
        if row.seeded:
            # With the seed alone, all texts of one length would share their random draws.
            given["rng"] = np.random.default_rng([seed, int(text_id(game.text), 16)])
            settings["seed"] = seed
        if row.needs:
            aim = Aim(game.target, self.temperature)
            given["internals"] = explainer._classifier.internals(
                unjoined(game.text), game.spans, aim
            )
        if row.control:
            pair = arguments.highlight_counts(counts, shown, game.size)
            given["important"], given["uncertain"] = pair
            shown = max(pair)
        scores = row.score(game, **given)
        if "warning" in scores.facts:
            warnings.warn(scores.facts["warning"], stacklevel=2)
        return explainer._explanation(game, method, scores, shown, target, **settings)

    def explain_all(
        self, texts: Iterable[Text], method: str = "ss", *, progress: bool = True, **options: Any
    ) -> list[Explanation]:
        """Explain each text, or each row of two columns as a pair, with `explain`'s arguments."""
        from tqdm import tqdm

        self.check_method(method)
        several = arguments.several_texts(texts)
        # A bad text at the end must not cost the work on all before it.
        for position, text in enumerate(several):
            try:
                self._spans(self.prepare(text))
            except ValueError as error:
                raise ValueError(f"texts, at position {position}: {error}") from None
        bar = tqdm(several, desc=method, unit="text", disable=not progress)
        return [self.explain(text, method, **options) for text in bar]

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
        """Make an explanation of your own scores for the predicted label, one for each of `words`.

        `method` is the name that they go by in a study. The confidences are measured here.
        """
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
        """The confidence in the whole text's label after each deletion: indices into `words`."""
        explainer, target = self._aimed_at(target)
        game = explainer._game(text, target)
        kept = np.ones((len(deletions), game.size), dtype=bool)
        for row, words in zip(kept, deletions, strict=True):
            row[[arguments.whole("a word's index", each, 0, game.size - 1) for each in words]] = 0
        return game.values(kept).tolist() if len(kept) else []

    def faithfulness(self, explanation: Explanation) -> Faithfulness:
        """Measure what this model's confidence owes to the explanation's top words."""
        if not isinstance(explanation, Explanation):
            raise ValueError(f"faithfulness takes an explanation, not {type(explanation).__name__}")
        explainer, label = self._aimed_at(explanation.explained_label)
        game = explainer._game_of(explanation.text, explanation.spans, label)
        return measure_faithfulness(game, explanation.scores)

    def _lacks(self, method: Method) -> str | None:
        return self._classifier.lacks(method.needs) if method.needs else None

    def _checked(self, method: str, options: dict[str, Any]) -> tuple[Method, dict[str, Any]]:
        self.check_method(method)
        known = {option.name for row in REGISTRY.values() for option in row.options}
        if unknown := options.keys() - known:
            raise ValueError(
                f"no method has the option {min(unknown)}; they have {', '.join(sorted(known))}"
            )
        return REGISTRY[method], REGISTRY[method].settings(options)

    def _choose_output(self, name: str) -> None:
        self._classifier = OneOutput(self._all_outputs, self._outputs.index(name), name)
        self._labels = self._classifier.labels

    def _aimed_at(self, target: str | None) -> tuple[Self, str | None]:
        """The explainer that has `target` among its classes: for a multi-label model, a copy."""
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
        return self._game_of(joined(text), self._spans(text), target)

    def _game_of(self, text: str, spans: list[Span], target: str | None) -> WordGame:
        index = None
        if target is not None:
            if self._labels is None:
                self._logits([text], rough=False)
            index = self.labels.index(arguments.one_of("target", target, self.labels))
        return WordGame(
            text,
            spans,
            lambda texts, rough: calibrate(self._logits(texts, rough), self.temperature),
            index,
            rounds=self._classifier.provenance.get("precision", "fp32") != "fp32",
        )

    def _logits(self, texts: list[str], rough: bool) -> np.ndarray:
        if self._classifier.independent_outputs:
            raise ValueError(
                f"this is a multi-label model; name one of {', '.join(self._outputs)} as `target`"
            )
        logits = self._classifier.logits([unjoined(text) for text in texts], rough)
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
            provenance=self.provenance | settings | scores.facts,
            target=target,
            target_confidence=None if target is None else game.confidence,
        )


def strongest(scores: np.ndarray, count: int) -> list[int]:
    return [int(word) for word in np.argsort(-scores, kind="stable")[:count] if scores[word] > 0]
