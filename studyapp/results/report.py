"""annotations.csv to the report, with whatever the study can add to it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from analysis import Contrast, StudyFacts, check_annotations, write_report
from studyapp.design.consent import consent_text
from studyapp.design.draft import draft_design
from studyapp.design.published import Published, find_published
from studyapp.errors import StudyError
from studyapp.explaining import replaced_texts
from studyapp.folder.people_keys import Primary
from studyapp.folder.study import Study
from studyapp.folder.tables import read_table
from studyapp.models import Item, Participant, Trial
from studyapp.results.facts import planned_facts, published_facts
from studyapp.results.rows import ANNOTATION_COLUMNS
from studyapp.storage.ownership import WrongDatabase


@dataclass(frozen=True)
class Background:
    """What is known of the study that a file of annotations came from."""

    facts: StudyFacts
    primary: Primary
    records: list[dict[str, Any]]

    def report(self, annotations: pd.DataFrame, out: Path) -> str:
        primary = Contrast(**self.primary.model_dump())
        return write_report(
            annotations, out, study=self.facts, explanations=self.records, primary=primary
        )


def read_annotations(path: Path, encoding: str = "utf-8") -> pd.DataFrame:
    table = read_table(path, encoding=encoding, expect=ANNOTATION_COLUMNS)
    try:
        return check_annotations(table)
    except ValueError as error:
        raise StudyError(f"{path}: {error}.") from None


def as_planned(study: Study) -> Background:
    draft = draft_design(study)
    records = [item.model_dump(mode="json") for item in draft.items]
    facts = planned_facts(draft.terms, consent_text(study), records[0]["provenance"])
    facts = replace(facts, replaced_texts=replaced_texts(study))
    return Background(facts, study.file.analysis.primary, records)


def as_published(study: Study, published: Published) -> Background:
    records = list(Item.objects.order_by("pk").values_list("record", flat=True))
    facts = published_facts(published, records[0]["provenance"])
    facts = replace(facts, replaced_texts=replaced_texts(study))
    return Background(facts, published.rules.analysis.primary, records)


def analyze_rehearsal(study: Study) -> str:
    return as_planned(study).report(read_annotations(study.annotations), study.report)


def analyze_study(study: Study, out: Path, encoding: str = "utf-8") -> tuple[str, list[str]]:
    """Return the report's summary, and warnings."""
    if not study.annotations.exists():
        raise StudyError(
            f"{study.annotations} does not exist. Run `secondguess export` or "
            "`secondguess rehearse` first, or name a file to analyze."
        )
    annotations = read_annotations(study.annotations, encoding)
    try:
        published, warnings = find_published(), []
    except WrongDatabase as error:
        published, warnings = None, [f"the report lacks what only the database knows. {error}"]
    ours = set(Participant.objects.values_list("pseudonym", flat=True)) if published else set()
    is_export = not ours.isdisjoint(annotations["participant"])
    stored = Trial.objects.count() if published else 0
    if stored and (not is_export or stored != len(annotations)):
        warnings.append(
            f"the database holds {stored:,} annotations, which are not those in annotations.csv. "
            "Run `secondguess export` to analyze them."
        )

    # Imported answers come from another study, whose pay and wording this folder does not know.
    background = Background(StudyFacts(), study.file.analysis.primary, [])
    if published and is_export:
        background = as_published(study, published)
    elif "simulated" in annotations and annotations["simulated"].all():
        try:
            background = as_planned(study)
        except ValueError as error:
            warnings.append(f"the report lacks the texts and the appendix's facts. {error}")
    return background.report(annotations, out), warnings
