"""The parts of study.toml, and the protocol, that `publish` freezes."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, Self

from protocols import Protocol, five_questions
from protocols.section import Section
from studyapp.design.chat_models import ChatModel, chat_models
from studyapp.design.pilots import Pilot, read_pilots
from studyapp.design.platforms import platform_for
from studyapp.folder import participant_settings
from studyapp.folder.study import About, Study, StudyFile
from studyapp.languages import Language, corrections, language_named, own_translations

Key = tuple[str, str]
#: Keys added after the first release. Each enters the hash only when set, so that old hashes hold.
NEWER_KEYS = {
    ("pay", "per_sitting"),
    ("study", "language"),
    ("design", "assistance"),
    ("exclusions", "copies"),
    ("exclusions", "tab_leaves"),
    ("exclusions", "replace"),
}
#: Keys left out of the hash: the protocol file's path, and the hypothesis, which no participant
#: sees.
NOT_FROZEN = {("study", "protocol"), ("study", "hypothesis")}


class Rules(Section):
    study: About
    design: participant_settings.Design
    pay: participant_settings.Pay
    recruit: participant_settings.Recruit
    wording: participant_settings.Wording
    exclusions: participant_settings.Exclusions
    analysis: participant_settings.Analysis
    content_warnings: dict[str, str]
    #: The protocol file as JSON text. None where the study is the built-in five questions.
    protocol_file: str | None = None
    #: The study's own .po files, as the text of one.
    translations: str | None = None
    #: How many texts each phase with `texts` has. Not hashed, since the items themselves are.
    fixed_texts: dict[str, int] = {}
    #: Whether any item has options of its own, so that the invented examples should. Not hashed.
    has_own_options: bool = False
    #: False in a study that an earlier release published, which keeps its minutes. Not hashed.
    times_longest_path: bool = False
    #: The methods whose items are in prose, so that the invented examples should be. Not hashed.
    prose_methods: list[str] = []
    #: Not hashed: the record is private, and an archive must rebuild the hash without it.
    pilots: tuple[Pilot, ...] = ()
    #: By name, the models of its chats. Their addresses may change, and are not hashed.
    chat_models: dict[str, ChatModel] = {}

    @classmethod
    def of(cls, study: Study) -> Self:
        beside = {"translations": own_translations(study), "pilots": read_pilots(study)}
        return cls.untranslated(study).model_copy(update=beside)

    @classmethod
    def untranslated(cls, study: Study) -> Self:
        file, protocol = study.file, study.protocol
        tables = {name: getattr(file, name) for name in cls.model_fields if hasattr(file, name)}
        warnings = {name: dataset.content_warning for name, dataset in file.datasets.items()}
        return cls(
            **tables,
            times_longest_path=True,
            content_warnings={name: text for name, text in warnings.items() if text},
            protocol_file=json.dumps(protocol.stored()) if protocol else None,
            chat_models=chat_models(file, protocol),
        )

    def with_fixed_texts(self, by_dataset: Iterable[Mapping[str, int]]) -> Self:
        """Return these rules with each phase's count of fixed texts: the largest of any dataset."""
        most: Counter[str] = Counter()
        for counts in by_dataset:
            most |= Counter(counts)
        return self.model_copy(update={"fixed_texts": dict(most)})

    @property
    def language(self) -> Language:
        return language_named(self.study.language, self.translations)

    def say(self, text: str, **values: object) -> str:
        """Translate a text, such as a prompt, into the participants' language."""
        return self.language.say(text, **values)

    def protocol(self, *, practice: bool = False) -> Protocol:
        """Return the study's protocol. `practice` adds an example to the five questions."""
        if self.protocol_file:
            protocol = read_stored(self.protocol_file)
            protocol = protocol.with_own_options() if self.has_own_options else protocol
            if self.prose_methods:
                protocol = protocol.with_prose_methods(self.prose_methods)
            return protocol.with_fixed_texts(self.fixed_texts) if self.fixed_texts else protocol
        return built_in(self.wording, self.analysis, self.design.items_per_sitting, practice)

    def adjustable(self) -> set[Key]:
        """Return the keys that may change after `publish`.

        They alter nothing that people are asked, and no platform has a copy of them.
        """
        keys = {("pay", "budget"), ("pay", "bonus"), ("recruit", "arrivals_per_minute")}
        if not platform_for(self.recruit).pays:
            keys |= {("recruit", "url"), ("recruit", "return_url")}
        return keys

    def adjusted(self, file: StudyFile, *, except_bonus: bool = False) -> Self:
        """Return these rules, with the adjustable keys as study.toml now has them."""
        values = self.model_dump(mode="json")
        for table, key in self.adjustable() - ({("pay", "bonus")} if except_bonus else set()):
            values[table][key] = getattr(file, table).model_dump(mode="json")[key]
        values["chat_models"] = {n: model.as_in(file, n) for n, model in self.chat_models.items()}
        return self.model_validate(values)

    def frozen_values(self) -> dict[str, Any]:
        """Return each frozen setting, under the name that a message about its change uses."""
        left_out = self.adjustable() | NOT_FROZEN
        not_tables = {"content_warnings", "protocol_file", "translations", "fixed_texts"}
        not_hashed = {"has_own_options", "times_longest_path", "prose_methods", "pilots"}
        tables = self.model_dump(mode="json", exclude={*not_tables, *not_hashed, "chat_models"})
        frozen = {
            f"[{table}] {key}": value
            for table, values in tables.items()
            for key, value in values.items()
            if (table, key) not in left_out
            and (value is not None or (table, key) not in NEWER_KEYS)
        }
        for dataset, warning in self.content_warnings.items():
            frozen[f"[datasets.{dataset}] content_warning"] = warning
        for name, model in self.chat_models.items():
            frozen[f"[models.{name}] served_as"] = model.served_as
        for text, translation in corrections(self.study.language, self.translations).items():
            frozen[f"the study's translation of “{text}”"] = translation
        return frozen | (protocol_values(self.protocol()) if self.protocol_file else {})


@lru_cache(maxsize=4)
def read_stored(text: str) -> Protocol:
    return Protocol.from_stored(json.loads(text))


@lru_cache(maxsize=4)
def built_in(
    wording: participant_settings.Wording,
    analysis: participant_settings.Analysis,
    items: int,
    practice: bool,
) -> Protocol:
    primary = analysis.primary.model_dump()
    return five_questions(wording.model_dump(), items=items, practice=practice, primary=primary)


def protocol_values(protocol: Protocol) -> dict[str, Any]:
    stored = protocol.stored()
    parts = {
        "conditions": dict(stored.pop("conditions", [])),
        "phases": {phase["name"]: phase for phase in stored.pop("phases")},
        "questions": dict(stored.pop("questions")),
    }
    if "factors" in stored:
        parts["factors"] = dict(stored.pop("factors"))
    values = stored | {f"[{kind}]": list(tables) for kind, tables in parts.items()}
    for kind, tables in parts.items():
        for name, table in tables.items():
            values |= {f"[{kind}.{name}] {key}": value for key, value in table.items()}
    return {f"the protocol's {key}": value for key, value in values.items()}
