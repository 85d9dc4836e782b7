"""What a running study stores. The verbs live in the packages that use these tables."""

import secrets
from datetime import UTC, datetime

from django.db import models
from django.db.models import Q
from django.utils import timezone

#: When a sitting that nobody holds was last held, so that it sorts before every expired lease.
NEVER = datetime(2000, 1, 1, tzinfo=UTC)


def new_key() -> str:
    # The letter keeps a spreadsheet from reading it as a number.
    return f"k{secrets.token_hex(11)}"


def new_pseudonym() -> str:
    return f"p{secrets.token_hex(6)}"


class Consent(models.Model):
    version = models.CharField(max_length=12, primary_key=True)
    text = models.TextField()


class FrozenDesign(models.Model):
    """The one row that `publish` writes. The server reads this, never study.toml."""

    class State(models.TextChoices):
        PUBLISHING = "publishing"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    key = models.CharField(max_length=24, default=new_key)
    hash = models.CharField(max_length=64)
    rules = models.JSONField()
    lists = models.PositiveIntegerField()
    sitting_size = models.PositiveIntegerField()
    consent = models.ForeignKey(Consent, models.PROTECT)
    completion_code = models.CharField(max_length=16)
    stop_code = models.CharField(max_length=16)
    state = models.CharField(max_length=16, choices=State, default=State.PUBLISHING)
    simulated = models.BooleanField(default=False)
    frozen_at = models.DateTimeField(default=timezone.now)


class Item(models.Model):
    #: The list of items that this one is answered with. Each list has `raters` sittings.
    list_number = models.PositiveIntegerField(db_index=True)
    dataset = models.TextField()
    model = models.TextField()
    method = models.TextField()
    text_id = models.TextField(db_index=True)
    record = models.JSONField()


class Sitting(models.Model):
    list_number = models.PositiveIntegerField(db_index=True)
    dataset = models.TextField()
    #: ["item", id] and ["check", the option asked for], in the order shown.
    order = models.JSONField()
    holder = models.ForeignKey("Attempt", models.SET_NULL, null=True, related_name="+")
    held_until = models.DateTimeField(default=NEVER)
    is_filled = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["held_until", "id"], condition=Q(is_filled=False), name="unfilled")
        ]


class Participant(models.Model):
    #: The platform's name for this person. It is for paying them, and is never exported.
    worker = models.TextField(unique=True)
    pseudonym = models.CharField(max_length=16, unique=True, default=new_pseudonym)


class Invitation(models.Model):
    code = models.CharField(max_length=24, unique=True, default=new_key)


class Attempt(models.Model):
    class Outcome(models.TextChoices):
        FINISHED = "finished"
        STOPPED = "stopped"

    #: Random, since after a `restore` a row number could come to name someone else's attempt.
    key = models.CharField(max_length=24, unique=True, default=new_key)
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="attempts")
    sitting = models.ForeignKey(Sitting, models.PROTECT)
    consent = models.ForeignKey(Consent, models.PROTECT, null=True)
    posting_id = models.TextField(default="")
    submission_id = models.TextField(default="", db_index=True)
    return_to = models.TextField(default="")
    #: What the platform last said, kept apart from what we saved.
    platform_status = models.CharField(max_length=16, default="")

    #: The pages still to come before the first item, separated by spaces.
    intro = models.TextField(default="")
    steps_done = models.PositiveIntegerField(default=0)
    items_done = models.PositiveIntegerField(default=0)
    checks_failed = models.PositiveIntegerField(default=0)
    #: The median over its items, set when it finishes.
    seconds_per_item = models.FloatField(null=True)
    feedback = models.TextField(null=True)

    started_at = models.DateTimeField(default=timezone.now)
    step_shown_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True)
    outcome = models.CharField(max_length=16, choices=Outcome, default="")
    #: Cents earned without filling a place, by stopping or by finishing after someone else.
    unplanned_pay = models.PositiveIntegerField(default=0)

    class Meta:
        indexes = [
            models.Index(fields=["unplanned_pay"], condition=Q(unplanned_pay__gt=0), name="extra")
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["participant", "submission_id"],
                condition=~Q(submission_id=""),
                name="one_attempt_a_submission",
            )
        ]

    @property
    def finished(self) -> bool:
        return self.outcome == self.Outcome.FINISHED


class Annotation(models.Model):
    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="annotations")
    item = models.ForeignKey(Item, models.PROTECT)
    q1 = models.TextField(default="")
    q2 = models.TextField(default="")
    q3 = models.TextField(default="")
    q4 = models.TextField(default="")
    q5 = models.TextField(default="")
    seconds_q1 = models.FloatField(null=True)
    seconds_q2 = models.FloatField(null=True)
    seconds_q3 = models.FloatField(null=True)
    seconds_q4 = models.FloatField(null=True)
    seconds_q5 = models.FloatField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["attempt", "item"], name="answered_once")]


class Posting(models.Model):
    key = models.TextField(unique=True)
    platform_id = models.TextField(unique=True)
    #: Null where one posting offers every list.
    list_number = models.PositiveIntegerField(null=True)
    places = models.PositiveIntegerField()


class Stray(models.Model):
    """A submission that awaits review on the platform, but matches no attempt here."""

    submission_id = models.TextField(unique=True)


class Payment(models.Model):
    """A line of the ledger, in cents. It is written before the call that moves the money."""

    class Kind(models.TextChoices):
        REWARD = "reward"
        BONUS = "bonus"
        #: Put on the sheet for the researcher to pay.
        SHEET = "sheet"

    class State(models.TextChoices):
        #: The call may have been made, and only the platform can say.
        UNKNOWN = "unknown"
        PAID = "paid"

    key = models.CharField(max_length=64, unique=True)
    attempt = models.ForeignKey(Attempt, models.SET_NULL, null=True, related_name="payments")
    kind = models.CharField(max_length=16, choices=Kind)
    amount = models.PositiveIntegerField()
    fee = models.PositiveIntegerField()
    state = models.CharField(max_length=16, choices=State)
    batch = models.PositiveIntegerField(null=True)
    recorded_at = models.DateTimeField(default=timezone.now)


class Probe(models.Model):
    """Written by `publish` and looked for through `url`, to prove that both use one database."""

    key = models.CharField(max_length=24, primary_key=True, default=new_key)
