"""Adding imported rows to a file of earlier ones, under pseudonyms."""

import hmac
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from analysis import restore_text, write_csv
from studyapp.errors import StudyError
from studyapp.folder.tables import read_table
from studyapp.results.export import people_in
from studyapp.storage.database import folder_secret
from studyapp.storage.files import replacing


def with_pseudonyms(table: pd.DataFrame, folder: Path) -> pd.DataFrame:
    folder.mkdir(parents=True, exist_ok=True)
    secret, table = folder_secret(folder).encode(), table.copy()
    for name in {"participant", "sitting"} & set(table):
        # Keyed, since worker ids are public enough for a plain hash to be looked up.
        digests = {
            id_: name[0] + hmac.digest(secret, id_.encode(), "sha256").hex()[:12] if id_ else ""
            for id_ in table[name].unique()
        }
        table[name] = table[name].map(digests)
    return table


def merge_into(out: Path, new: pd.DataFrame, columns: Sequence[str], same: Sequence[str]) -> None:
    """Rows that agree in `same` with a new one were imported before, and are replaced."""
    earlier = [restore_text(read_table(out, expect=columns))] if people_in(out) else []
    if earlier and ("question" in earlier[0]) != ("question" in new):
        raise StudyError(f"{out} holds answers in another layout. Move it, or give --out FILE.")
    both = pd.concat([*earlier, new], ignore_index=True).fillna("")
    same = [name for name in same if name in both]
    is_new = both.index >= len(both) - len(new)
    keys = both.groupby(same).ngroup()
    both = both[is_new | ~keys.isin(keys[is_new])].sort_values(same)
    order = [name for name in columns if name in both] + [n for n in both if n not in columns]
    with replacing(out) as draft:
        write_csv(both[order], draft)
