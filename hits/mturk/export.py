"""The Batch Results file of MTurk's requester site."""

from hits.exports.layout import Layout
from hits.mturk.client import STATUSES

LAYOUT = Layout(
    platform="mturk",
    columns={
        "submission_id": ("AssignmentId",),
        "posting_id": ("HITId",),
        "worker": ("WorkerId",),
        "status": ("AssignmentStatus",),
        "started": ("AcceptTime",),
        "submitted": ("SubmitTime",),
        "seconds": ("WorkTimeInSeconds",),
        "reward": ("Reward",),
        "reject": ("Reject",),
    },
    statuses=STATUSES,
    spell_id=str.upper,
    zone=None,
)
