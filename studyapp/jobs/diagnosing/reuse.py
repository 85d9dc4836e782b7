"""Reusing the results of `explain` in `diagnose`, where texts, model and settings are the same."""

from collections import defaultdict

from explain import Record
from explain.text import unjoined
from studyapp.errors import StudyError
from studyapp.folder.study import Study
from studyapp.jobs.explaining import load_explanations
from studyapp.jobs.explaining.calibration import Calibration
from studyapp.jobs.explaining.resuming import revision_key, texts_key
from studyapp.jobs.explaining.run import read_run, settings
from studyapp.jobs.explaining.sources import Source


class Earlier:
    def __init__(self, study: Study) -> None:
        run, self._units = read_run(study), study.file.explain.units
        self._run = run if run and run.settings == settings(study) else None
        self._records: dict[tuple[str, str], list[Record]] = defaultdict(list)
        try:
            records = load_explanations(study) if self._run else []
        except StudyError:
            records = []
        for record in records:
            # Scores are of use only for the words that the model is given now.
            if record.scores and record.spans == self._units.spans(unjoined(record.text)):
                self._records[record.dataset, record.text_id].append(record)

    def calibration(self, source: Source, model: str, revision: str) -> Calibration | None:
        now = {texts_key(source.name): source.digest, revision_key(model, source.name): revision}
        if self._run is None or not now.items() <= self._run.contents.items():
            return None
        pair = model, source.name
        return next((c for c in self._run.calibrations if (c.model, c.dataset) == pair), None)

    def text_ids(self, source: Source) -> set[str]:
        return {text_id for dataset, text_id in self._records if dataset == source.name}

    def records(
        self, source: Source, revisions: dict[str, str], text_id: str
    ) -> dict[tuple[str, str], Record]:
        return {
            (record.model, record.method): record
            for record in self._records.get((source.name, text_id), ())
            if record.method
            and self.calibration(source, record.model, revisions.get(record.model, ""))
        }
