"""Adding imported rows to a file of earlier ones, under pseudonyms."""

import hmac
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from analysis import restore_text, write_csv
from analysis.answers import cells
from analysis.doubts import doubt
from studyapp.errors import StudyError
from studyapp.folder.tables import read_table
from studyapp.results.export import people_in
from studyapp.storage.database import folder_secret
from studyapp.storage.files import replacing
from studyapp.words import count


@dataclass(frozen=True)
class Layout:
    columns: Sequence[str]
    #: Two rows that agree in these are one person's answer to one thing.
    same: Sequence[str]
    #: Two such rows that differ in these cannot both be right.
    answers: Sequence[str]


@dataclass(frozen=True)
class Merge:
    """What the researcher has said of ids that an earlier file used too."""

    prefix: str = ""
    replace: bool = False


AS_THEY_ARE = Merge()


def add_rows(
    out: Path, new: pd.DataFrame, layout: Layout, merge: Merge, *, pseudonyms: bool, own_ids: bool
) -> None:
    """Add `new` to `out`. `own_ids` says that no platform vouches for an id's being one person."""
    for name in {"participant", "sitting"} & set(new):
        new = new.assign(**{name: (merge.prefix + new[name]).where(new[name].ne(""), "")})
    if pseudonyms:
        new = with_pseudonyms(new, out.parent)
    earlier = earlier_rows(out, layout.columns)
    if len(earlier):
        if ("question" in earlier) != ("question" in new):
            raise StudyError(f"{out} holds answers in another layout. Move it, or give --out FILE.")
        if not merge.replace:
            refuse_differences(out, earlier, new, layout)
        if own_ids:
            warn_of_shared_ids(out, earlier, new, layout)
    write_merged(out, earlier, new, layout.columns, layout.same)


def earlier_rows(out: Path, columns: Sequence[str]) -> pd.DataFrame:
    return restore_text(read_table(out, expect=columns)) if people_in(out) else pd.DataFrame()


def keys_of(table: pd.DataFrame, columns: Sequence[str]) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(table.reindex(columns=list(columns), fill_value=""))


def refuse_differences(out: Path, earlier: pd.DataFrame, new: pd.DataFrame, layout: Layout) -> None:
    """Refuse to lose an earlier answer. One that was empty may be filled in."""
    old_keys, new_keys = keys_of(earlier, layout.same), keys_of(new, layout.same)
    is_met_again = old_keys.isin(new_keys)
    for name in earlier.columns.intersection(list(layout.answers)):
        with_answer = [*layout.same, name]
        is_kept = keys_of(earlier, with_answer).isin(keys_of(new, with_answer))
        is_given = ~earlier[name].map(cells.is_missing).to_numpy(bool)
        if (lost := is_met_again & is_given & ~is_kept).any():
            row = new[new_keys.isin(old_keys[lost][:1])].iloc[0]
            raise ValueError(
                f"line {row.name}: {name} is {row[name][:80]!r}, but {out} has "
                f"{earlier.loc[lost, name].iloc[0][:80]!r} for the same id and question, and "
                f"{count(int(lost.sum()), 'row')} in all would change. If these are other people "
                "under the same ids, give --prefix TEXT. If this file corrects the earlier one, "
                "give --replace."
            )


def warn_of_shared_ids(out: Path, earlier: pd.DataFrame, new: pd.DataFrame, layout: Layout) -> None:
    """Warn of ids under which both files have answers that the other lacks."""
    old_keys, new_keys = keys_of(earlier, layout.same), keys_of(new, layout.same)
    people = set(earlier.loc[~old_keys.isin(new_keys), "participant"])
    if shared := people & set(new.loc[~new_keys.isin(old_keys), "participant"]):
        doubt(
            f"{out} has other answers under {len(shared):,} of these ids, and each id is taken "
            "for one person. If they are other people, import both files into a new one, with "
            "--prefix TEXT for the second."
        )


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


def write_merged(
    out: Path, earlier: pd.DataFrame, new: pd.DataFrame, columns: Sequence[str], same: Sequence[str]
) -> None:
    """Rows that agree in `same` with a new one were imported before, and are replaced."""
    both = pd.concat([earlier, new], ignore_index=True).fillna("")
    same = [name for name in same if name in both]
    is_new = both.index >= len(both) - len(new)
    keys = both.groupby(same).ngroup()
    both = both[is_new | ~keys.isin(keys[is_new])].sort_values(same)
    order = [name for name in columns if name in both] + [n for n in both if n not in columns]
    with replacing(out) as draft:
        write_csv(both[order], draft)
