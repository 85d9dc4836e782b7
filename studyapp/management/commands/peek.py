import json
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from studyapp.errors import StudyError
from studyapp.folder.model_settings import Dataset
from studyapp.management.base import StudyCommand


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument("--json", action="store_true", help="print every row, one a line")
        parser.add_argument(
            "--text-column", metavar="NAME", action="append", help="twice for pairs"
        )
        parser.add_argument("--label-column", metavar="NAME")
        parser.add_argument("--no-header", action="store_true", help="columns go by number, from 1")
        parser.add_argument("--encoding", default="utf-8", help="such as cp1252 or utf-16")

    def handle(self, *args: Any, **options: Any) -> None:
        from explain.text import parts_of
        from explain.units import Units
        from studyapp.folder.texts import read_texts

        chosen = options["text_column"]
        chosen = [chosen] if isinstance(chosen, str) else list(dict.fromkeys(chosen or []))
        if len(chosen) > 2:
            raise StudyError("--text-column: give it once, or twice for pairs.")
        dataset = Dataset(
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
            for text, label in zip(rows["text"], rows["label"], strict=True):
                self.stdout.write(json.dumps({"text": text, "label": label}))
            return
        counts = rows["label"].value_counts()
        labels = ", ".join(f"{label!r} ({count:,})" for label, count in counts.head(20).items())
        words = rows["text"].map(Units().count)
        columns = " and ".join(f"`{name}`" for name in texts.text_columns)
        self.stdout.write(
            f"Rows:    {len(rows):,}, of which {rows['text'].duplicated().sum():,} repeat a text\n"
            f"Columns: texts from {columns}, labels from `{texts.label_column}`\n"
            f"Labels:  {labels}{f', ... ({len(counts):,} in all)' if len(counts) > 20 else ''}\n"
            f"Words:   {words.min():,} to {words.max():,}, median {words.median():,.0f}\n\n"
        )
        for line, text, label in rows.head().itertuples():
            starts = (" ".join(part.split()) for part in parts_of(text))
            shown = "  ".join(repr(s if len(s) <= 80 else f"{s[:76]} ...") for s in starts)
            self.stdout.write(f"line {line}  {label}  {shown}")
