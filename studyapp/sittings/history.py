"""What a person has done before, which limits the sittings that they may be given."""

from typing import Any

from django.db.models import Q, QuerySet

from studyapp.models import Attempt, Item, Sitting
from studyapp.storage.statements import Blank, rows, subquery


class History:
    """A person's attempts, except `besides` and those given up before the first text."""

    def __init__(self, participant_id: int, besides: int | None = None) -> None:
        self._whose = {"participant": participant_id, "besides": besides or 0}
        self._attempts = rows(_consents_and_intros, **self._whose)

    def __len__(self) -> int:
        return len(self._attempts)

    def has_consented_to(self, version: str) -> bool:
        return any(consent == version for consent, _ in self._attempts)

    @property
    def has_had_the_introduction(self) -> bool:
        return not all(intro for _, intro in self._attempts)

    def unseen(self, sittings: QuerySet[Sitting]) -> QuerySet[Sitting]:
        """Keep the `sittings` that share no text with those of these attempts."""
        if not self._attempts:
            return sittings
        return sittings.exclude(list_number__in=subquery(_lists_met, **self._whose))


def _counted(participant: Blank, besides: Blank) -> QuerySet[Attempt]:
    theirs = Attempt.objects.filter(participant_id=participant).exclude(pk=besides)
    return theirs.filter(Q(intro="") | Q(ended_at=None))


def _consents_and_intros(participant: Blank, besides: Blank) -> QuerySet[Attempt, Any]:
    return _counted(participant, besides).values_list("consent", "intro")


def _lists_met(participant: Blank, besides: Blank) -> QuerySet[Item, Any]:
    lists = _counted(participant, besides).values("sitting__list_number")
    texts = Item.objects.filter(list_number__in=lists).values("text_id")
    return Item.objects.filter(text_id__in=texts).values_list("list_number")
