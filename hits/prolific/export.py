"""The file that Prolific exports for a study. Its demographic columns are never read."""

import re
from datetime import UTC

from hits.exports.layout import Layout
from hits.platform import Status
from hits.prolific.client import STATUSES

LAYOUT = Layout(
    platform="prolific",
    columns={
        "submission_id": ("Submission id", "session_id"),
        "worker": ("Participant id",),
        "status": ("Status",),
        "started": ("Started at", "started_datetime"),
        "submitted": ("Completed at", "completed_date_time"),
        "seconds": ("Time taken",),
        "Answer.code": ("Completion code", "entered_code"),
    },
    statuses=STATUSES
    | dict.fromkeys(["PARTIALLY APPROVED", "SCREENED OUT", "UNKNOWN"], Status.OTHER),
    spell_id=lambda text: text.lower() if re.fullmatch(r"[0-9A-F]{24}", text) else text,
    zone=UTC,
)
