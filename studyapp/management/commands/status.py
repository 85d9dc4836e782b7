from typing import Any

from studyapp.design.published import find_published
from studyapp.management.base import StudyCommand
from studyapp.results.progress import progress
from studyapp.results.usable import Tally
from studyapp.storage.ownership import original_of
from studyapp.words import aligned


def in_words(tally: Tally, unit: str) -> str:
    text = f"{tally.usable:,} of {tally.target:,} {unit} usable"
    if tally.target_sittings:
        text += f", in {tally.usable_sittings:,} of {tally.target_sittings:,} sittings"
    return text + (f" ({tally.causes})" if tally.left_out else "")


class Command(StudyCommand):
    def handle(self, *args: Any, **options: Any) -> None:
        published = find_published()
        self.warn_of_unused_keys(published)
        if published is None:
            self.stdout.write("Not published yet. `secondguess publish` shows what that would do.")
            return
        found = progress(published)
        tallies = [(name, in_words(each, found.unit)) for name, each in found.by_condition.items()]
        self.stdout.write("\n\n".join([aligned(found.rows), aligned(tallies), *found.notes]))
        self.warn_of_waiting_changes(published)
        if original := original_of(published.design):
            self.warn(f"this is a copy of the study in {original}, which may have gone on since.")
