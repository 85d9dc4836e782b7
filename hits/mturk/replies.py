"""The fields that we read from MTurk's replies. botocore checks only requests."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field

Dollars = Annotated[str, Field(pattern=r"^[0-9]+(\.[0-9]{1,2})?$")]


class Hit(BaseModel):
    HITId: str
    HITStatus: str
    MaxAssignments: int
    Expiration: datetime
    RequesterAnnotation: str = ""
    NumberOfAssignmentsPending: int = 0


class Submission(BaseModel):
    AssignmentId: str
    HITId: str
    WorkerId: str
    AssignmentStatus: str
    Answer: str = ""


class BonusPayment(BaseModel):
    BonusAmount: Dollars
    Reason: str = ""


class Balance(BaseModel):
    AvailableBalance: Dollars


class HitType(BaseModel):
    HITTypeId: str


class OneHit(BaseModel):
    HIT: Hit


class OneAssignment(BaseModel):
    Assignment: Submission


class HitPage(BaseModel):
    HITs: list[Hit]


class AssignmentPage(BaseModel):
    Assignments: list[Submission]


class BonusPage(BaseModel):
    BonusPayments: list[BonusPayment]


#: By operation. We read nothing from the replies to the others.
SHAPES: dict[str, type[BaseModel]] = {
    "create_hit_type": HitType,
    "create_hit_with_hit_type": OneHit,
    "get_account_balance": Balance,
    "get_assignment": OneAssignment,
    "get_hit": OneHit,
    "list_assignments_for_hit": AssignmentPage,
    "list_bonus_payments": BonusPage,
    "list_hits": HitPage,
}
