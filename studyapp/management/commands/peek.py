import json
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from django.core.management.base import CommandParser

from studyapp.errors import StudyError
from studyapp.folder.dataset_settings import Dataset, option_columns
from studyapp.management.base import StudyCommand


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument("--json", action="store_true", help="print every row, one a line")
        parser.add_argument(
            "--text-column", metavar="NAME", action="append", help="twice for pairs"
        )
        parser.add_argument("--label-column", metavar="NAME")
        parser.add_argument(
            "--options",
            metavar="NAME",
            action="append",
            help="a column of lists; or once for each option's column, as NAME or KEY=NAME",
        )
        parser.add_argument("--no-header", action="store_true", help="columns go by number, from 1")
        parser.add_argument("--encoding", default="utf-8", help="such as cp1252 or utf-16")

    def handle(self, *args: Any, **options: Any) -> None:
        from explain.text import parts_of
        from explain.units import Units
        from studyapp.folder.splits import examples_in
        from studyapp.folder.texts import read_texts

        chosen = options["text_column"]
        chosen = [chosen] if isinstance(chosen, str) else list(dict.fromkeys(chosen or []))
        if len(chosen) > 2:
            raise StudyError("--text-column: give it once, or twice for pairs.")
        dataset = Dataset(
            **_options(options["options"]),
            text_column=chosen[0] if len(chosen) == 1 else chosen or None,
            label_column=options["label_column"],
            encoding=options["encoding"],
            header=not options["no_header"],
        )
        texts = read_texts(options["file"], dataset)
        rows, empty = texts.rows, texts.lines_without_text
        if empty:
            self.stderr.write(
                f"Rows left out for having no text: {len(empty)}, from line {empty[0]}"
            )
        if options["json"]:
            for text, label, choices in examples_in(rows):
                own = {"options": dict(choices)} if choices else {}
                self.stdout.write(json.dumps({"text": text, "label": label} | own))
            return
        counts = rows["label"].value_counts()
        labels = ", ".join(f"{label!r} ({count:,})" for label, count in counts.head(20).items())
        repeats = rows.drop(columns="label").duplicated().sum()
        words = rows["text"].map(Units().count)
        columns = " and ".join(f"`{name}`" for name in texts.text_columns)
        self.stdout.write(
            f"Rows:    {len(rows):,}, of which {repeats:,} repeat a text\n"
            f"Columns: texts from {columns}, labels from `{texts.label_column}`\n"
            f"Labels:  {labels}{f', ... ({len(counts):,} in all)' if len(counts) > 20 else ''}\n"
            f"Words:   {words.min():,} to {words.max():,}, median {words.median():,.0f}\n\n"
        )
        for line, (text, label, choices) in zip(rows.index, examples_in(rows.head()), strict=False):
            starts = (" ".join(part.split()) for part in parts_of(text))
            shown = "  ".join(repr(s if len(s) <= 80 else f"{s[:76]} ...") for s in starts)
            self.stdout.write(f"line {line}  {label}  {shown}")
            for key, wording in choices:
                self.stdout.write(f"    {key}  {wording[:80]!r}")


def _options(typed: list[str] | str | None) -> dict[str, Any]:
    """Return the dataset's key `options` for the values of --options, if there are any."""
    names = [typed] if isinstance(typed, str) else typed or []
    if len(names) < 2:
        return {"options": names[0]} if names and names[0].strip() else {}
    pairs = (name.rpartition("=") for name in names)
    columns = {
        key or letter: name for letter, (key, _, name) in zip(ascii_uppercase, pairs, strict=False)
    }
    try:
        if len(columns) < len(names):
            raise ValueError("give each label once, and at most 26")
        return {"options": option_columns(columns)}
    except ValueError as error:
        raise StudyError(f"--options: {error}.") from None
