"""The parameters that MTurk adds to an ExternalQuestion's URL."""

import re
from collections.abc import Mapping

from hits.platform import Arrival, BadArrival

PREVIEW = "ASSIGNMENT_ID_NOT_AVAILABLE"
ID = re.compile(r"[A-Z0-9]{1,64}")
WORKER_ID = re.compile(r"A[A-Z0-9]{1,63}")


def read_arrival(query: Mapping[str, str], worker_site: str) -> Arrival:
    hit, assignment = query.get("hitId", ""), query.get("assignmentId", "")
    worker = query.get("workerId", "")
    if assignment == PREVIEW and ID.fullmatch(hit):
        return Arrival(worker="", posting_id=hit, is_preview=True)
    if not (ID.fullmatch(hit) and ID.fullmatch(assignment) and WORKER_ID.fullmatch(worker)):
        raise BadArrival("This link is incomplete. Please open the HIT from Mechanical Turk.")
    if not worker_site or query.get("turkSubmitTo", "").removesuffix("/") != worker_site:
        raise BadArrival(
            "This link would send your work to a site other than Mechanical Turk. "
            "Please open the HIT from there."
        )
    return Arrival(worker, hit, assignment, return_to=worker_site)
