"""A file to analyze, in either layout, and whether it is the database's latest export."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from django.db.models import Count

from analysis import check_annotations, check_answers
from analysis.answers.layouts import answers_of
from analysis.doubts import doubts_to
from protocols import Protocol
from studyapp.design.published import Published
from studyapp.errors import StudyError
from studyapp.folder.tables import read_table
from studyapp.models import Answer, Attempt, Participant, Trial
from studyapp.results.exclusions import PLACE_FILLED, UNFINISHED, WITHDRAWN, reasons
from studyapp.results.export import KNOWN_COLUMNS, stored_count
from studyapp.results.rows import FIVE


@dataclass(frozen=True)
class AnswerFile:
    path: Path
    table: pd.DataFrame
    #: What `checked` found doubtful.
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, path: Path, encoding: str = "utf-8") -> "AnswerFile":
        return cls(path, read_table(path, encoding=encoding, expect=KNOWN_COLUMNS))

    @property
    def is_annotations(self) -> bool:
        return not {"question", "answer"} & set(self.table)

    @property
    def is_simulated(self) -> bool:
        flags = self.table.get("simulated", pd.Series([""]))
        return bool(flags.str.lower().isin(["true", "1", "yes"]).all())

    def filled_sittings(self, *, replaces_excluded: bool) -> int:
        reasons_given = self.table.get("exclusion_reason", pd.Series("", index=self.table.index))
        left_open = reasons_given.str.contains(f"{UNFINISHED}|{PLACE_FILLED}|{WITHDRAWN}")
        if replaces_excluded:
            left_open = reasons_given.fillna("") != ""
        return self.table.loc[~left_open].get("sitting", pd.Series()).nunique()

    @property
    def is_from_the_database(self) -> bool:
        ours = set(Participant.objects.values_list("pseudonym", flat=True))
        return "participant" in self.table and not ours.isdisjoint(
            self.table["participant"].unique()
        )

    def checked(self, protocol: Protocol) -> pd.DataFrame:
        try:
            with doubts_to(lambda doubt: self.warnings.append(f"{self.path}: {doubt}")):
                if self.is_annotations:
                    # Converting them finds what the protocol needs and they lack: gold labels.
                    answers_of(self.table, protocol)
                    return check_annotations(self.table).drop(columns="question", errors="ignore")
                return check_answers(self.table, protocol)
        except ValueError as error:
            raise StudyError(f"{self.path}: {error}.") from None


def filled_rows(protocol: Protocol) -> int:
    """Count the rows with an answer that the database would export. A grid's answer is several."""
    given = Answer.objects.exclude(value="").values_list("question", "value").annotate(Count("pk"))
    return sum(
        times * sum(map(bool, protocol.questions[name].exported(name, value).values()))
        for name, value, times in given.iterator()
    )


def staleness(file: AnswerFile, rows: pd.DataFrame, study: Published) -> str:
    """Return a warning if the database holds other answers or people than the file, else ""."""
    given = rows[FIVE].notna() if file.is_annotations else rows[["answer"]].ne("")
    analysed = set(rows.loc[~rows["excluded"], "participant"]) if "excluded" in rows else set()
    attempts = Attempt.objects.filter(pk__in=Answer.objects.values("trial__attempt"))
    kept = {
        attempt.participant.pseudonym
        for attempt in attempts.select_related("participant")
        if not reasons(attempt, study.rules)
    }
    same = given.sum().sum() == filled_rows(study.protocol) and analysed == kept
    if same or not Trial.objects.exists():
        return ""
    return (
        f"the database holds {stored_count(study.terms)}, which are not those in {file.path.name}: "
        "the file is stale, or was edited. Run `secondguess export` to analyze them."
    )
