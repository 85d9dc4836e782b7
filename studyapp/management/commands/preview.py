from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from studyapp.design.consent import consent_text
from studyapp.design.draft import draft_design
from studyapp.design.own_texts import translation_warnings
from studyapp.design.text_warnings import text_warnings
from studyapp.management.base import StudyCommand
from studyapp.participant_pages.preview import preview_page
from studyapp.words import count


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--out", type=Path, metavar="FILE", help="default: preview.html")

    def handle(self, *args: Any, **options: Any) -> None:
        draft = draft_design(self.study)
        for warning in translation_warnings(self.study, draft) + text_warnings(self.study, draft):
            self.warn(warning)
        path = options["out"] or self.study.folder / "preview.html"
        path.write_text(preview_page(draft, consent_text(self.study)), "utf-8")
        self.stdout.write(f"Open {path} to read {count(len(draft.items), 'item')} and every page.")
