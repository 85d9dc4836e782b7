"""What `explain` has already computed, where it came from the same texts, model and settings."""

from collections import defaultdict

from explain import Record
from studyapp.errors import StudyError
from studyapp.explaining import load_explanations
from studyapp.explaining.calibration import Calibration
from studyapp.explaining.resuming import revision_key, texts_key
from studyapp.explaining.run import read_run, settings
from studyapp.explaining.sources import Source
from studyapp.folder.study import Study


class Earlier:
    def __init__(self, study: Study) -> None:
        run = read_run(study)
        self._run = run if run and run.settings == settings(study) else None
        self._records: dict[tuple[str, str], list[Record]] = defaultdict(list)
        try:
            records = load_explanations(study) if self._run else []
        except StudyError:
            records = []
        for record in records:
            self._records[record.dataset, record.text].append(record)

    def calibration(self, source: Source, model: str, revision: str) -> Calibration | None:
        now = {texts_key(source.name): source.digest, revision_key(model, source.name): revision}
        if self._run is None or not now.items() <= self._run.contents.items():
            return None
        pair = model, source.name
        return next((c for c in self._run.calibrations if (c.model, c.dataset) == pair), None)

    def records(
        self, source: Source, revisions: dict[str, str], text: str
    ) -> dict[tuple[str, str], Record]:
        return {
            (record.model, record.method): record
            for record in self._records.get((source.name, text), ())
            if record.method
            and self.calibration(source, record.model, revisions.get(record.model, ""))
        }
