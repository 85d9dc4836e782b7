"""The analysed answers with a row for each trial, which is what other software wants."""

from collections.abc import Iterable, Sequence

import pandas as pd

from analysis.answers.columns import parsed
from analysis.measuring.effects import Subject
from analysis.measuring.measures import Measure
from analysis.measuring.splits import Splits
from protocols import Phase
from protocols.measures import measured_names
from protocols.values import question_of

ABOUT = ["participant", "sitting", "phase", "condition", "dataset", "model", "text_id"]
ABOUT += ["position", "gold_label", "predicted_label", "confidence"]


class Trials:
    """`table` has a row for each trial on a text, with each answer and its measures as columns.

    A questionnaire's answers are repeated on each row of the person, or of the block. Free text is
    left out, since the file is made to be handed on. `columns` names the column of each measure. A
    share has one only if it is among the `wanted` subjects.
    """

    def __init__(
        self, measures: Sequence[Measure], splits: Splits, wanted: Iterable[Subject] = ()
    ) -> None:
        self.rows, self.protocol, self.splits = splits.rows, splits.protocol, splits
        self.columns: dict[Subject, str] = {}
        self._wanted, self._measures = set(wanted), measures
        self._names: dict[tuple[str, str, str], str] = {}
        table = self._about()
        self._taken = {*table.columns, "simulated"}
        phases = [phase for phase in self.protocol.phases if phase.is_analysed]
        on_texts = [self._answers(phase) for phase in phases if phase.has_text]
        parts = [pd.concat(on_texts).reindex(table.index)] if on_texts else []
        for phase in (phase for phase in phases if not phase.has_text):
            answers = self._answers(phase)
            asked = self.rows.drop_duplicates("trial").set_index("trial").loc[answers.index]
            answers.index = pd.Index(self._owners(asked, phase))
            answers = answers[~answers.index.duplicated()]
            parts.append(answers.reindex(self._owners(table, phase)).set_axis(table.index))
        self.table = pd.concat([table, *parts], axis="columns").reset_index(drop=True)

    def _about(self) -> pd.DataFrame:
        """Say who met what in each trial. Someone who met no text has a questionnaire's row."""
        rows, protocol = self.rows, self.protocol
        on_text = rows["text_id"].ne("")
        first = rows[on_text | ~rows["person"].isin(rows.loc[on_text, "person"])]
        first = first.drop_duplicates("trial")
        first = first[first["text_id"].ne("") | ~first.duplicated(["person", "condition"])]
        table = first[ABOUT].copy()
        for factor in protocol.factors:
            levels = {c: protocol.levels(c).get(factor, "") for c in first["condition"].unique()}
            table[f"factor:{factor}"] = first["condition"].map(levels)
        for name in (f"column:{column}" for column in protocol.exported_columns):
            table[name] = first.get(name, "")
        return table.assign(**self.splits.cells).set_axis(first["trial"].to_numpy())

    def _owners(self, rows: pd.DataFrame, phase: Phase) -> pd.Series:
        """Name the person, and after a block the block, whose questionnaire each row carries."""
        if not phase.per_block:
            return rows["participant"]
        block = rows["condition"]
        if self.protocol.conditions:
            block = parsed(block, self.protocol.block_of).astype("str")
        return block + " " + rows["participant"]

    def _answers(self, phase: Phase) -> pd.DataFrame:
        """Give each answer of a phase, and each measure of it, by trial."""
        rows = self.rows[["phase", "question", "trial", "answer"]]
        rows = rows[rows["phase"].eq(phase.name)]
        given = dict(iter(rows.groupby("question")))
        found: dict[str, pd.Series] = {}
        for name in measured_names(self.protocol, phase):
            if name in given and not self.protocol.questions[question_of(name)].is_free_text:
                found[self._column(phase, name)] = given[name].set_index("trial")["answer"]
            values: dict[str, list[pd.Series]] = {}
            for m in self._measures:
                if (m.phase, m.question) == (phase.name, name) and self._has_column(m):
                    trials = self.rows["trial"][m.samples[0].place].to_numpy()
                    values.setdefault(m.name, []).append(pd.Series(m.samples[0].totals, trials))
            for measure, parts in values.items():
                suffix = {"accuracy": "_right", "mean": ""}.get(measure, f"_{measure}")
                column = self.columns[measure, phase.name, name] = self._column(phase, name, suffix)
                numbers = pd.concat(parts)
                found.setdefault(column, numbers.convert_dtypes())
        return pd.DataFrame(found, index=pd.Index(rows["trial"].unique()))

    def _has_column(self, measure: Measure) -> bool:
        """Return whether a measure is a plain mean of one value for each trial, and is wanted."""
        is_plain = len(measure.samples) == 1 and not measure.samples[0].in_pairs
        is_share = measure.name.startswith("share:")
        return is_plain and (not is_share or measure.subject in self._wanted)

    def _column(self, phase: Phase, name: str, suffix: str = "") -> str:
        """Name a column after its question, and after its phase where that tells two apart."""
        asking = [p for p in self.protocol.phases if p.is_analysed and question_of(name) in p.asked]
        own_phase = phase.name if len(asking) > 1 and not phase.has_text else ""
        if (key := (name, own_phase, suffix)) not in self._names:
            column = "_".join(filter(None, [name, own_phase])) + suffix
            # A question may be named like another column, such as `confidence` or `first_right`.
            while column in self._taken or (suffix and column in self.protocol.questions):
                column += "_measure" if suffix else "_answer"
            self._taken.add(column)
            self._names[key] = column
        return self._names[key]
