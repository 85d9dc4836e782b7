from typing import Any

from studyapp.design.freeze import changed_rules
from studyapp.design.published import find_published
from studyapp.design.rules import Rules
from studyapp.management.base import StudyCommand
from studyapp.results.progress import cells, progress
from studyapp.words import aligned


class Command(StudyCommand):
    def handle(self, *args: Any, **options: Any) -> None:
        published = find_published(self.study)
        if published is None:
            self.stdout.write("Not published yet. `secondguess publish` shows what that would do.")
            return
        found = progress(published)
        by_cell = [(" ".join(c[:3]), f"{c[3]:,} of {c[4]:,}") for c in cells(published)]
        self.stdout.write("\n\n".join([aligned(found.rows), aligned(by_cell), *found.notes]))
        for change in changed_rules(published.rules, Rules.of(self.study.file)):
            self.warn(f"{change}, but the study keeps to the frozen design.")
