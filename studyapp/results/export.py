"""The database to annotations.csv."""

import json
from collections.abc import Iterator, Sequence
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import Any

from studyapp.design.published import Published
from studyapp.errors import StudyError
from studyapp.models import Annotation, Attempt, Item, Participant
from studyapp.results.exclusions import reasons
from studyapp.sittings.steps import QUESTIONS, SECONDS
from studyapp.storage.files import replacing
from studyapp.words import count

KEY = ["dataset", "model", "method", "text_id", "predicted_label", "confidence", "confidence_after"]
COLUMNS = [
    *["participant", *KEY, *QUESTIONS, "sitting", "gold_label", "labels", "platform", *SECONDS],
    *["consent_version", "excluded", "exclusion_reason", "simulated"],
]
#: Without what names an item's method, or differs only by it.
BLIND_COLUMNS = [name for name in COLUMNS if name not in ("method", "confidence_after")]
ROWS_AT_ONCE = 2000


def annotation_rows(study: Published) -> Iterator[dict[str, Any]]:
    items = {
        pk: {name: record[name] for name in [*KEY, "gold_label"]}
        | {"labels": json.dumps(record["labels"], ensure_ascii=False)}
        for pk, record in Item.objects.values_list("pk", "record").iterator(200)
    }
    attempts = Attempt.objects.select_related("participant").order_by("pk").iterator()
    answers = Annotation.objects.order_by("pk").values("attempt", "item", *QUESTIONS, *SECONDS)
    # A slice of attempts at a time, so that a large study does not swell the web server.
    while batch := {a.pk: a for a in islice(attempts, ROWS_AT_ONCE // study.terms.sitting_size)}:
        own = answers.filter(attempt__gte=min(batch), attempt__lte=max(batch))
        for answer in own.order_by("attempt", "pk"):
            if attempt := batch.get(answer["attempt"]):
                yield answer | items[answer["item"]] | sitting_facts(study, attempt)


def sitting_facts(study: Published, attempt: Attempt) -> dict[str, Any]:
    why = reasons(attempt, study.rules)
    return {
        "participant": attempt.participant.pseudonym,
        "sitting": attempt.sitting_id,
        "platform": study.rules.recruit.platform,
        "consent_version": attempt.consent_id,
        "excluded": bool(why),
        "exclusion_reason": "; ".join(why),
        "simulated": study.design.simulated,
    }


def csv_pieces(rows: Iterator[dict[str, Any]], columns: Sequence[str] = COLUMNS) -> Iterator[str]:
    import pandas as pd

    from analysis import write_csv

    yield ",".join(columns) + "\r\n"
    while batch := list(islice(rows, ROWS_AT_ONCE)):
        text = StringIO(newline="")
        write_csv(pd.DataFrame(batch, columns=list(columns)), text)
        yield text.getvalue().partition("\n")[2]


def people_in(path: Path) -> set[str]:
    """The participants of an annotations file, leaving out simulated ones."""
    from analysis import restore_text
    from studyapp.folder.tables import read_table

    if not path.exists() or not path.stat().st_size:
        return set()
    table = restore_text(read_table(path, expect=COLUMNS))
    if "simulated" in table:
        table = table[~table["simulated"].str.lower().isin(["true", "1", "yes"])]
    if len(table) and "participant" not in table:
        raise StudyError(f"{path} is not a file of annotations. Move it, or choose another --out.")
    return set(table["participant"]) if len(table) else set()


def export(study: Published, path: Path) -> None:
    lost = people_in(path) - set(Participant.objects.values_list("pseudonym", flat=True))
    if lost:
        raise StudyError(
            f"{path} holds answers by {count(len(lost), 'person', 'people')} unknown to the "
            "database, and would be overwritten. Move it, or give --out FILE."
        )
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.writelines(csv_pieces(annotation_rows(study)))
