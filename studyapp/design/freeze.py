"""Storing the design at `publish`, and noticing later changes to it."""

import random
import secrets

from django.db import transaction

from studyapp.design.consent import consent_version
from studyapp.design.draft import Draft, items_hash
from studyapp.design.layout import sitting_order
from studyapp.design.rules import Rules
from studyapp.models import Consent, FrozenDesign, Invitation, Item, Posting, Sitting

#: Without the letters and digits that people mistake for each other when typing a code.
CODE_ALPHABET = "ACDEFHJKMNPRTUVWXY34679"


def new_code() -> str:
    return "".join(secrets.choice(CODE_ALPHABET) for _ in range(8))


def stored_consent(text: str) -> Consent:
    return Consent.objects.get_or_create(version=consent_version(text), defaults={"text": text})[0]


@transaction.atomic
def freeze(draft: Draft, consent: str, *, simulated: bool = False) -> None:
    """Lay out every sitting, in place of any design that never opened."""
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
    items = [
        [
            Item(
                list_number=number,
                record=record.model_dump(mode="json"),
                **record.model_dump(include={"dataset", "model", "method", "text_id"}),
            )
            for record in records
        ]
        for number, records in enumerate(draft.lists)
    ]
    Item.objects.bulk_create([item for listed in items for item in listed], batch_size=500)

    rng = random.Random(rules.study.seed)
    # Every list once before any twice, so that a study closed early is still balanced.
    sittings = [
        Sitting(
            list_number=number,
            dataset=records[0].dataset,
            order=[
                (kind, items[number][value].pk if kind == "item" else value)
                for kind, value in sitting_order(records, rules.design.attention_checks, rng)
            ],
        )
        for _ in range(rules.design.raters)
        for number, records in enumerate(draft.lists)
    ]
    Sitting.objects.bulk_create(sittings, batch_size=500)


def changed_rules(frozen: Rules, now: Rules) -> list[str]:
    before, after = frozen.frozen_values(), now.frozen_values()
    # A change of platform also changes which keys are frozen; naming the platform is enough.
    keys = [k for k in before | after if (k in before and k in after) or "content_warning" in k]
    return [
        f"{key} was {before.get(key)!r} and is now {after.get(key)!r}"
        for key in keys
        if before.get(key) != after.get(key)
    ]


def changes(frozen: Rules, draft: Draft) -> list[str]:
    if changed := changed_rules(frozen, draft.terms.rules):
        return changed
    stored = items_hash(Item.objects.values_list("record", flat=True).iterator())
    if stored != items_hash(item.model_dump(mode="json") for item in draft.items):
        return ["the items in explanations.jsonl differ"]
    return []
