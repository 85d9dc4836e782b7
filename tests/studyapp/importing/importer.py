"""Running `import_results` on a table and a map, with no study around it."""

from io import StringIO

import pandas as pd
import tomli_w
from django.core.management import call_command
from django.test import override_settings

from analysis import restore_text

SIGNED = {"type": "scale", "labels": ["-2", "-1", "0", "1", "2"]}


def protocol_asking(question, **more):
    """The one question `q`, about each text of the phase `main`."""
    screen = {"show": ["text", "prediction"], "ask": ["q"]}
    return {
        "conditions": {"a": {}, "b": {}},
        "phases": [{"name": "main", "items": 2, "screens": [screen]}],
        "questions": {"q": {"prompt": "Well?", **question}},
        **more,
    }


class Importer:
    def __init__(self, folder):
        self.folder, self.out = folder, folder / "answers.csv"

    def run(self, *arguments):
        out = StringIO()
        with override_settings(STUDY_FOLDER=self.folder):
            call_command(*map(str, arguments), stdout=out, stderr=out)
        self.printed = out.getvalue()

    def __call__(self, table, columns, protocol, *flags):
        """Return answers.csv. `table` is CSV, or its columns; `columns` is the map."""
        text = table if isinstance(table, str) else pd.DataFrame(table).to_csv(index=False)
        (self.folder / "in.csv").write_text(text)
        if protocol:
            (self.folder / "protocol.toml").write_text(tomli_w.dumps(protocol))
            columns = columns | {"protocol": "protocol.toml"}
        (self.folder / "map.toml").write_text(tomli_w.dumps(columns | {"pseudonyms": False}))
        self.run(
            "import_results", self.folder / "in.csv", "--map", self.folder / "map.toml", *flags
        )
        return restore_text(pd.read_csv(self.out, dtype=str, keep_default_na=False))
