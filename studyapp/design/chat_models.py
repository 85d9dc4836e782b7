"""The served models that a study's chats talk to, and how many requests they can get."""

from collections import Counter
from collections.abc import Iterable
from typing import Self
from urllib.parse import urlsplit

from protocols import Phase, Protocol
from protocols.section import Section
from studyapp.design.assignment.dealing import PlannedSitting
from studyapp.folder.study import StudyFile
from studyapp.words import count


class ChatModel(Section):
    endpoint: str
    served_as: str

    @property
    def host(self) -> str:
        return urlsplit(self.endpoint).hostname or ""

    def as_in(self, file: StudyFile, name: str) -> Self:
        """Return it at the address that study.toml now gives, if that is still for this model."""
        keys = file.models.get(name)
        if keys and keys.endpoint and keys.served_as == self.served_as:
            return self.model_copy(update={"endpoint": keys.endpoint})
        return self


def chat_models(file: StudyFile, protocol: Protocol | None) -> dict[str, ChatModel]:
    """Pick out the models that the protocol's chats name. `check_protocol` reports any missing."""
    named = {chat.model for chat in protocol.conversations().values()} if protocol else set()
    return {
        name: ChatModel(endpoint=keys.endpoint, served_as=keys.served_as)
        for name, keys in file.models.items()
        if name in named and keys.endpoint and keys.served_as
    }


def most_requests(protocol: Protocol, sitting: PlannedSitting) -> Counter[str]:
    """Count by model the requests of one person who uses every try of every turn that they meet."""
    met: list[tuple[Phase, str]] = [
        (protocol.phase(trial.phase), trial.condition)
        for trial in sitting.trials
        if not trial.check
    ]
    for phase in (phase for phase in protocol.phases if phase.example):
        wanted = protocol.conditions_of(phase)
        own = [trial.condition for trial in sitting.trials if trial.records]
        met += [(phase, c) for c in own if c in wanted or not protocol.conditions][:1]
    requests: Counter[str] = Counter()
    for phase, condition in met:
        screens = protocol.screens_under(phase, condition).values()
        for chat in protocol.conversations(n for screen in screens for n in screen.ask).values():
            requests[chat.model] += chat.most_requests
    return requests


def chat_rows(
    protocol: Protocol, models: dict[str, ChatModel], sittings: Iterable[PlannedSitting]
) -> list[tuple[str, str]]:
    """Describe each model's most requests, as `publish` prints them."""
    each = [most_requests(protocol, sitting) for sitting in sittings] if models else []
    return [
        (
            "Chat",
            f"at most {count(sum(one[name] for one in each), 'request')} to {model.served_as} at "
            f"{model.host}, and {max(one[name] for one in each):,} more for each person who is "
            "replaced; [pay] budget does not cover them",
        )
        for name, model in models.items()
    ]
