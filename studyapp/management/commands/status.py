from typing import Any

from studyapp.design.published import find_published
from studyapp.management.base import StudyCommand
from studyapp.results.progress import cells, progress
from studyapp.storage.ownership import original_of
from studyapp.words import aligned


class Command(StudyCommand):
    def handle(self, *args: Any, **options: Any) -> None:
        published = find_published()
        self.warn_of_unused_keys(published)
        if published is None:
            self.stdout.write("Not published yet. `secondguess publish` shows what that would do.")
            return
        found = progress(published)
        by_cell = [(c.name, f"{c.done:,} of {c.planned:,} {c.unit}") for c in cells(published)]
        self.stdout.write("\n\n".join([aligned(found.rows), aligned(by_cell), *found.notes]))
        self.warn_of_waiting_changes(published)
        if original := original_of(published.design):
            self.warn(f"this is a copy of the study in {original}, which may have gone on since.")
