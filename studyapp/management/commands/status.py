from argparse import SUPPRESS
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from studyapp.design.pilots import write_pilots
from studyapp.design.published import find_published
from studyapp.errors import StudyError
from studyapp.management.base import StudyCommand
from studyapp.piloting.summing_up import sum_up
from studyapp.results.progress import progress
from studyapp.results.usable import Tally
from studyapp.storage.ownership import original_of, refuse_a_copy
from studyapp.words import aligned


def in_words(tally: Tally, unit: str) -> str:
    text = f"{tally.usable:,} of {tally.target:,} {unit} usable"
    if tally.target_sittings:
        text += f", in {tally.usable_sittings:,} of {tally.target_sittings:,} sittings"
    return text + (f" ({tally.causes})" if tally.left_out else "")


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        # For `init --from`, which cannot itself open another folder's database.
        parser.add_argument("--pilot-record", type=Path, help=SUPPRESS)

    def write_pilot_record(self, path: Path) -> None:
        if not (study := find_published()):
            raise StudyError(
                "It has not been published, so it has no people, cost or time to carry over. Copy "
                "the folder instead. If it ran on PostgreSQL, set DATABASE_URL for this command."
            )
        refuse_a_copy(study.design)
        pilot, notes = sum_up(study)
        write_pilots(path, [*study.rules.pilots, pilot])
        for note in notes:
            self.warn(note)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["pilot_record"]:
            self.write_pilot_record(options["pilot_record"])
            return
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
