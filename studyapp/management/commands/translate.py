from typing import Any

from studyapp.design.own_texts import own_texts
from studyapp.design.rules import Rules
from studyapp.design.terms import Terms
from studyapp.jobs.explaining import load_explanations
from studyapp.languages.worksheet import write_worksheet
from studyapp.management.base import StudyCommand
from studyapp.words import count


class Command(StudyCommand):
    def handle(self, *args: Any, **options: Any) -> None:
        study = self.study
        records = load_explanations(study) if study.explanations.exists() else []
        terms = Terms(Rules.untranslated(study), lists=1, sitting_size=1)
        sheet, name = write_worksheet(study, own_texts(terms, records))
        self.stdout.write(
            f"{name} has {count(len(sheet), 'text')}, {len(sheet.untranslated_entries())} of them "
            "with no translation yet. Edit it, then read the pages with `secondguess preview`."
        )
        if not records:
            self.stdout.write("Run this again after `secondguess explain`, to add your labels.")
