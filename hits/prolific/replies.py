"""The fields that we read from Prolific's replies, with the types that its specification gives."""

from typing import Any, Generic, TypeVar

from pydantic import BaseModel, Field, FiniteFloat


class Reply(BaseModel):
    """Any JSON object. Fields that no subclass names are ignored."""


Row = TypeVar("Row", bound=Reply)


class Link(Reply):
    href: str | None = None


class Links(Reply):
    next: Link | None = None


class Page(Reply, Generic[Row]):
    results: list[Row]
    links: Links | None = Field(default=None, alias="_links")


class ListedStudy(Reply):
    """A study in the account's list, which also holds other people's unfinished drafts."""

    id: str
    internal_name: str | None = None
    status: str | None = None
    total_available_places: FiniteFloat | None = None


class Study(ListedStudy):
    status: str
    total_available_places: FiniteFloat


class Submission(Reply):
    id: str
    status: str
    completed_at: str | None = None
    return_requested: str | None = None


class ListedSubmission(Submission):
    participant_id: str | None
    study_code: str | None = None


class SubmissionDetail(Submission):
    study_id: str
    parent_study_id: str | None = None
    participant: str | None = None
    bonus_payments: list[FiniteFloat] | None = None


class StudyCost(Reply):
    total_cost: FiniteFloat


class BulkBonus(Reply):
    id: str
    total_amount: FiniteFloat
    amount: FiniteFloat | None = None


class Workspace(Reply):
    id: str


class Project(Reply):
    workspace: str | None = None


class Funds(Reply):
    available_balance: int
    currency_code: str


class Filter(Reply):
    filter_id: str
    type: str
    data_type: str | None = None
    choices: dict[str, Any] | None = None
