"""Analysing a study as it was preregistered, whatever its [analysis] says now."""

from protocols import Protocol, ProtocolError
from protocols.analysis_plan import Analysis, Primary
from protocols.checks.analysis import check_analysis
from protocols.wording import with_analysis

#: What the answers' columns and splits follow, so these stay as the study was run.
AS_RUN = {"by", "columns"}


def held_to(registered: Analysis, protocol: Protocol) -> Protocol:
    """Return the protocol with the registered primary comparison and family.

    Comparisons that were declared later join the family. One that the study can no longer make,
    since its question or condition is gone, is left out.
    """
    now = protocol.analysis
    if now == registered:
        return protocol
    measures = {key: getattr(registered, key) or getattr(now, key) for key in ("reliance", "gain")}
    base = with_analysis(protocol, primary=None, secondary=None, added=())
    if is_valid(with_measures := with_analysis(base, **measures)):
        base = with_measures

    def can_make(entry: Primary) -> bool:
        plan = with_analysis(base, primary=None, secondary=(entry,)).analysis
        trial = base.model_copy(update={"analysis": plan.completed(protocol.phases)})
        return is_valid(trial) and trial.exported_columns == protocol.exported_columns

    keys = {key: value for key, value in registered if key not in {*AS_RUN, *measures}}
    keys["primary"] = next(filter(can_make, filter(None, [registered.primary])), None)
    if registered.secondary:
        keys["secondary"] = tuple(filter(can_make, registered.secondary))
    later = (entry for entry in now.declared.values() if entry not in registered.declared.values())
    keys["added"] = tuple(filter(can_make, (*registered.added, *later)))
    plan = with_analysis(base, **keys).analysis.completed(protocol.phases)
    return protocol.model_copy(update={"analysis": plan})


def is_valid(protocol: Protocol) -> bool:
    try:
        check_analysis(protocol)
    except ProtocolError:
        return False
    return True
