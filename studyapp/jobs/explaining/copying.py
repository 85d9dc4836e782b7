"""Copy the columns that the protocol uses into the records.

This comes last and runs every time, so that a protocol can gain a column with no score computed
again.
"""

from itertools import chain, islice

from explain import read_records, write_records
from studyapp.folder.columns import read_test_table
from studyapp.folder.study import Study
from studyapp.jobs.explaining.pool import Pool
from studyapp.jobs.explaining.run import Run
from studyapp.jobs.explaining.sources import Source


def copy_columns(study: Study, run: Run, sources: list[Source]) -> None:
    if not (study.protocol and study.protocol.columns and run.examples):
        return
    cells, before = {}, read_records(study.explanations)
    for source in sources:
        table = read_test_table(study, source.name)
        drawn = {record.text_id for record in before if record.dataset == source.name}
        pool = Pool(run, source, study.file.explain)
        texts = chain(pool.fixed, pool.texts())
        for each in islice((example for example in texts if example.id in drawn), len(drawn)):
            advice = {column: by_item[each.key] for column, by_item in source.advice.items()}
            cells[source.name, each.id] = table.cells(each.key, study.protocol.columns) | advice
    after = [
        record.changed(columns=record.columns | cells.get((record.dataset, record.text_id), {}))
        for record in before
    ]
    if after != before:
        write_records(study.explanations, after)
