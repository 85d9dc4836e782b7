"""What the report says about a study that its answers cannot tell."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Preregistration:
    """The plan that a study is held to, and how the study differs from it."""

    written: str
    """When, and whether any answer existed then."""
    hypothesis: str
    design_hash: str
    departures: Sequence[str] = ()
    """One sentence each."""
    remarks: Sequence[str] = ()
    """One sentence each, on other versions of it and on differences that are no departure."""
    predates_answers: bool = True


@dataclass(frozen=True, kw_only=True)
class Translation:
    """What participants read, where it is not the protocol's own wording."""

    language: str
    instructions: str | None = None
    """Markdown."""
    texts: Mapping[str, str] = field(default_factory=dict)
    """Each under a name, such as "Question q1"."""


@dataclass(frozen=True, kw_only=True)
class Materials:
    """The texts and the models that a study shows."""

    datasets: Mapping[str, str] = field(default_factory=dict)
    models: Mapping[str, str] = field(default_factory=dict)
    """Both map a name to what it is, such as its name on the Hugging Face Hub, or to ""."""
    chosen: str | None = None
    """Sentences on how the texts were chosen."""
    sets_accuracy: bool = False
    """Whether they were chosen by whether the model gets them right."""


@dataclass(frozen=True, kw_only=True)
class StudyFacts:
    """Facts for the participant flow and the appendix. The report says which are left unset."""

    title: str | None = None
    instructions: str | None = None
    """Markdown, as shown."""
    questions: Mapping[str, str] = field(default_factory=dict)
    """The wording as shown, under "q1" to "q5"."""
    options: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The options' labels as shown, under "q2" to "q5", in the order of their values."""
    content_warning: str | None = None
    translation: Translation | None = None
    platform: str | None = None
    recruitment: str | None = None
    """How the work was advertised."""
    filters: Sequence[str] = ()
    """Who could take part: one phrase each, such as "Countries: US, GB"."""
    pay_per_sitting: str | None = None
    pay_per_hour: str | None = None
    """For display, such as "$14.20 at the median time"."""
    consent: str | None = None
    """Markdown, as shown."""
    consent_version: str | None = None
    ethics_review: str | None = None
    demographics: str | None = None
    exclusion_rules: Sequence[str] = ()
    """One sentence each."""
    design_hash: str | None = None
    preregistration: Preregistration | None = None
    interim_looks: Sequence[str] = ()
    """Sentences on each time that recruiting went on after the outcomes could be read."""
    versions: Mapping[str, str] = field(default_factory=dict)
    flow: Mapping[str, int] = field(default_factory=dict)
    """People at each stage, in order, such as {"Arrived": 71, "Consented": 66}.

    The report adds the number in the analysis.
    """
    started: Mapping[str, int] = field(default_factory=dict)
    finished: Mapping[str, int] = field(default_factory=dict)
    """People by condition. These two count those who left before their first answer."""
    materials: Materials = field(default_factory=Materials)
    replaced_texts: int | None = None
    """Texts redrawn for lacking a kind of word, for identical sides, or for empty prose."""
    skipped_texts: int = 0
    """Texts that the researcher dropped before launch, each replaced by another."""
    item_measures: Sequence[Mapping[str, Any]] = ()
    """The rows of faithfulness_items.csv, to set beside people's answers."""
    prose_methods: Sequence[str] = ()
    """The methods that gave prose, and no word scores."""
