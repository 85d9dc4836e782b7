"""The advice that a trial gives: the model's own, or a column's where the condition names one."""

from protocols.parts import Condition
from protocols.records import Record
from protocols.values import column_in


def as_advised(condition: Condition, record: Record) -> Record:
    """Return `record` with the `predicted_label` and `confidence` that `condition` shows.

    Both are None where there is no advice. `explain` stores such a column's cells as labels and
    as probabilities, with an empty cell for no advice.
    """
    label, confidence = record["predicted_label"], record["confidence"]
    if column := column_in(condition.prediction):
        label = record["columns"][column] or None
    if column := column_in(condition.confidence):
        confidence = float(cell) if (cell := record["columns"][column]) else None
    return {**record, "predicted_label": label, "confidence": confidence if label else None}
