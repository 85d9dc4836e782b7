"""Storing the design at `publish`, and noticing later changes to it."""

import secrets
from dataclasses import astuple, replace
from typing import Any

from django.db import transaction

from studyapp.design.assignment.dealing import PlannedTrial
from studyapp.design.consent import consent_version
from studyapp.design.draft import Draft, items_hash
from studyapp.design.pilots import PILOT_RECORD
from studyapp.design.rules import Rules
from studyapp.jobs.explaining.replacements import NOTE, skipped_texts
from studyapp.models import Consent, FrozenDesign, Invitation, Item, Posting, Sitting

#: Without the letters and digits that people mistake for each other when typing a code.
CODE_ALPHABET = "ACDEFHJKMNPRTUVWXY34679"


def new_code() -> str:
    return "".join(secrets.choice(CODE_ALPHABET) for _ in range(8))


def stored_consent(text: str) -> Consent:
    return Consent.objects.get_or_create(version=consent_version(text), defaults={"text": text})[0]


@transaction.atomic
def freeze(
    draft: Draft, consent: str, *, simulated: bool = False, places: int | None = None
) -> None:
    """Store the design with all its items and sittings, replacing any that never opened.

    With `places`, the other sittings are held back.
    """
    earlier = FrozenDesign.objects.first() or FrozenDesign()
    for table in (FrozenDesign, Posting, Invitation, Sitting, Item):
        table.objects.all().delete()
    rules = draft.terms.rules
    FrozenDesign.objects.create(
        hash=draft.hash,
        rules=rules.model_dump(mode="json"),
        lists=draft.terms.lists,
        sitting_size=draft.terms.sitting_size,
        consent=stored_consent(consent),
        completion_code=new_code(),
        stop_code=new_code(),
        simulated=simulated,
        quote=draft.terms.quote,
        home_folder=earlier.home_folder,
        home_key=earlier.home_key,
    )
    items = {
        index: Item(
            list_number=number,
            record=(record := draft.records[index]).model_dump(mode="json"),
            method=record.method or "",
            **record.model_dump(include={"dataset", "model", "text_id"}),
        )
        for index, number in draft.list_numbers.items()
    }
    Item.objects.bulk_create(items.values(), batch_size=500)

    cells: dict[frozenset[object], int] = {}
    sittings, held_back = [], draft.held_back(places) if places else {}
    for index, planned in enumerate(draft.sittings):
        trials = [replace(t, records=tuple(items[i].pk for i in t.records)) for t in planned.trials]
        contents = frozenset((t.phase, t.condition, frozenset(t.records)) for t in trials)
        sittings.append(
            Sitting(
                list_number=planned.list_number,
                dataset=planned.dataset,
                condition=planned.condition,
                cell=cells.setdefault(contents, len(cells)),
                order=[astuple(trial) for trial in trials],
                opens_at=held_back.get(index),
            )
        )
    Sitting.objects.bulk_create(sittings, batch_size=500)


def trials_in(order: list[list[Any]]) -> list[PlannedTrial]:
    """Read a sitting's `order`. Each trial's records are the ids of its items."""
    return [
        PlannedTrial(phase, condition, block, tuple(items), check)
        for phase, condition, block, items, check in order
    ]


def changed_rules(frozen: Rules, now: Rules) -> list[str]:
    before, after = frozen.frozen_values(), now.frozen_values()
    # A change of platform also changes which keys are frozen; naming the platform is enough.
    adjustable = {f"[{table}] {key}" for table, key in frozen.adjustable() | now.adjustable()}
    changed = [
        f"{key} was {before.get(key)!r} and is now {after.get(key)!r}"
        for key in before | after
        if before.get(key) != after.get(key) and key not in adjustable
    ]
    if frozen.pilots != now.pilots:
        changed.append(f"{PILOT_RECORD} has changed" if now.pilots else f"{PILOT_RECORD} is gone")
    return changed


def changed_skips(skip: list[str]) -> list[str]:
    """Describe each id that [explain] skip has gained or lost since the items were frozen."""
    shown = Item.objects.filter(text_id__in=skip).values_list("text_id", flat=True)
    replacements = Item.objects.filter(record__provenance__has_key=NOTE)
    dropped = {text for _, text in skipped_texts(replacements.values_list("record", flat=True))}
    return [
        *(f"[explain] skip has gained {text}" for text in sorted(set(shown))),
        *(f"[explain] skip has lost {text}" for text in sorted(dropped - set(skip))),
    ]


def changes(frozen: Rules, draft: Draft) -> list[str]:
    """Describe how the study's files now differ from the design that was published."""
    if changed := changed_rules(frozen, draft.terms.rules):
        return changed
    stored = Item.objects.values_list("record", flat=True).iterator()
    if items_hash(stored, draft.terms.protocol) != draft.items_hash:
        return ["the items in explanations.jsonl differ"]
    return []
