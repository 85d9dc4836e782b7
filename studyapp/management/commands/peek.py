import json
from pathlib import Path
from textwrap import shorten
from typing import Any

from django.core.management.base import CommandParser

from studyapp.folder.model_keys import Dataset
from studyapp.management.base import StudyCommand


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument("--json", action="store_true", help="print every row, one a line")
        parser.add_argument("--text-column", metavar="NAME")
        parser.add_argument("--label-column", metavar="NAME")
        parser.add_argument("--encoding", default="utf-8", help="such as cp1252 or utf-16")

    def handle(self, *args: Any, **options: Any) -> None:
        from studyapp.folder.texts import read_texts

        keys = ("text_column", "label_column", "encoding")
        texts = read_texts(options["file"], Dataset(**{key: options[key] for key in keys}))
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
        words = rows["text"].str.count(r"\S+")
        self.stdout.write(
            f"Rows:    {len(rows):,}, of which {rows['text'].duplicated().sum():,} repeat a text\n"
            f"Columns: texts from `{texts.text_column}`, labels from `{texts.label_column}`\n"
            f"Labels:  {labels}{f', ... ({len(counts):,} in all)' if len(counts) > 20 else ''}\n"
            f"Words:   {words.min():,} to {words.max():,}, median {words.median():,.0f}\n\n"
        )
        for line, text, label in rows.head().itertuples():
            self.stdout.write(f"line {line}  {label}  {shorten(text, 80, placeholder=' ...')!r}")
