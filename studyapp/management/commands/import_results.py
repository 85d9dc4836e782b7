from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from hits import Export
from studyapp.design.published import find_published
from studyapp.errors import StudyError
from studyapp.management.base import StudyCommand
from studyapp.money.owed import debts
from studyapp.money.statement import loose_ends
from studyapp.storage.database import alone
from studyapp.storage.ownership import HOST_RECORD
from studyapp.words import count


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument(
            "--map", type=Path, metavar="FILE", help="which columns of any table hold what, as TOML"
        )
        parser.add_argument(
            "--out",
            type=Path,
            metavar="FILE",
            help="with --map (default: answers.csv, or annotations.csv for a map of q1 to q5)",
        )
        parser.add_argument(
            "--protocol", type=Path, metavar="FILE", help="with --map, check the answers against it"
        )
        parser.add_argument(
            "--prefix",
            default="",
            metavar="TEXT",
            help="with --map, put this before each id, where two files number their people alike",
        )
        parser.add_argument(
            "--replace",
            action="store_true",
            help="with --map, let this file's answers replace different ones imported before",
        )
        parser.add_argument("--encoding", default="utf-8", help="such as cp1252 or utf-16")

    def handle(self, *args: Any, **options: Any) -> None:
        from studyapp.importing.results import read_results, reconcile_results

        in_a_study = (settings.STUDY_FOLDER / "study.toml").exists()
        published = find_published() if in_a_study else None
        if options["map"]:
            is_deployed = (settings.STUDY_FOLDER / HOST_RECORD).exists()
            return self.by_map(options, is_published=published is not None or is_deployed)
        if options["prefix"] or options["replace"]:
            raise StudyError("--prefix and --replace need --map FILE.")
        export = read_results(options["file"], options["encoding"])
        self.describe(export)
        if not published:
            return self.stdout.write("To turn these into answers, give --map FILE.")
        with alone():
            self.stdout.write(reconcile_results(published, export))
        for note in loose_ends(published, debts(published)):
            self.stdout.write(note)

    def describe(self, export: Export) -> None:
        from studyapp.importing.results import describe, unsent_rejections

        self.stdout.write(describe(export))
        if warning := unsent_rejections(export):
            self.warn(warning)

    def by_map(self, options: dict[str, Any], is_published: bool) -> None:
        from analysis.doubts import doubts_to
        from protocols import load_protocol
        from studyapp.importing.annotations import import_annotations
        from studyapp.importing.answers import import_answers
        from studyapp.importing.column_map import load_map
        from studyapp.importing.merging import Merge
        from studyapp.importing.source import read_source

        file, map_file = options["file"], options["map"]
        columns = load_map(map_file)
        noun = "answer" if columns.gives_answers else "annotation"
        if is_published and not options["out"]:
            raise StudyError(f"{noun}s.csv is for this study's own answers. Give --out FILE.")
        out = options["out"] or settings.STUDY_FOLDER / f"{noun}s.csv"
        if out.exists() and out.samefile(file):
            raise StudyError(f"{out} is the file being read. Give another --out FILE.")
        path = options["protocol"] or (columns.protocol and map_file.parent / columns.protocol)
        protocol = load_protocol(path) if path else None
        if (
            not protocol
            and columns.gives_answers
            and (settings.STUDY_FOLDER / "study.toml").exists()
        ):
            protocol = self.study.protocol
        source = read_source(file, columns, options["encoding"])
        if source.export:
            self.describe(source.export)
        merge = Merge(prefix=options["prefix"], replace=options["replace"])
        try:
            with doubts_to(lambda doubt: self.warn(f"{file}: {doubt}")):
                if columns.gives_answers:
                    number = import_answers(source, columns, protocol, out, merge)
                else:
                    number = import_annotations(source, columns, out, merge)
        except ValueError as error:
            raise StudyError(f"{file}, by {map_file}: {error}") from None
        self.stdout.write(f"{out} now holds its {count(number, noun)}.")
