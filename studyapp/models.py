"""What a running study stores. The verbs live in the packages that use these tables."""

import secrets
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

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
    #: What the platform quoted for this account. See `terms.Quote`.
    quote = models.JSONField(null=True)
    #: The folder that this database belongs to, and the key that it holds as proof.
    home_folder = models.TextField(default="")
    home_key = models.CharField(max_length=24, default="")
    #: Why the server could not check the latest arrival with the platform.
    arrival_fault = models.TextField(default="")
    arrival_fault_at = models.DateTimeField(null=True)
    #: How often consent was declined. Nothing else is kept of it.
    declined = models.PositiveIntegerField(default=0)
    #: Each time that it was reopened after `close`: the `day`, and how many `people` had answered.
    interim_looks = models.JSONField(default=list)


class Item(models.Model):
    #: The list of items that this one is answered with.
    list_number = models.PositiveIntegerField(db_index=True)
    dataset = models.TextField()
    model = models.TextField()
    method = models.TextField()
    text_id = models.TextField(db_index=True)
    record = models.JSONField()


class Sitting(models.Model):
    list_number = models.PositiveIntegerField(db_index=True)
    dataset = models.TextField()
    #: Between people, the one condition that it is in.
    condition = models.TextField(default="")
    #: Sittings of one cell hold the same trials in different orders, so one can stand for another.
    cell = models.PositiveIntegerField(default=0, db_index=True)
    #: The fields of each `PlannedTrial`, with items' ids for its records, in the order shown.
    order = models.JSONField()
    holder = models.ForeignKey("Attempt", models.SET_NULL, null=True, related_name="+")
    held_until = models.DateTimeField(default=NEVER)
    is_filled = models.BooleanField(default=False)
    #: While it is held back, the least `publish --places` that opens it. Null once it is open.
    opens_at = models.PositiveIntegerField(null=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["held_until", "id"], condition=Q(is_filled=False), name="unfilled"
            ),
            models.Index(
                fields=["opens_at"], condition=Q(opens_at__isnull=False), name="held_back"
            ),
        ]

    @cached_property
    def known_steps(self) -> dict[bool, Any]:
        """Where `sitting_steps` keeps its result for this copy of the row, by `is_first`."""
        return {}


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
        OUT_OF_TIME = "out of time"

    class Return(models.TextChoices):
        """How a submission came to be returned. Each value completes "returned ..."."""

        WITHDRAWAL = "to withdraw"
        ON_REQUEST = "on request"
        BEFORE_FINISHING = "before finishing"
        AFTER_TIMING_OUT = "after timing out"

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
    is_asked_to_return = models.BooleanField(default=False)
    returned = models.CharField(max_length=32, choices=Return, default="", db_index=True)

    #: The pages still to come before the first item, separated by spaces.
    intro = models.TextField(default="")
    #: Whether it is the person's first, the only one with a protocol's `example` phases.
    is_first = models.BooleanField(default=False)
    #: The comprehension checks of the present screen that have had their first wrong try.
    retrying = models.TextField(default="")
    #: Kept only until the example's last screen, which may show them.
    example_answers = models.JSONField(default=dict)
    steps_done = models.PositiveIntegerField(default=0)
    #: These three are of the present screen. A timed one's clock runs from `step_shown_at`.
    is_clock_running = models.BooleanField(default=False)
    revealed = models.BooleanField(default=False)
    clicks = models.PositiveIntegerField(default=0)
    #: Whether the screen before it lost an answer to its time limit.
    timed_out = models.BooleanField(default=False)
    #: The trials with a text that lie behind the person, and those of them that `when` skipped.
    items_done = models.PositiveIntegerField(default=0)
    items_skipped = models.PositiveIntegerField(default=0)
    checks_failed = models.PositiveIntegerField(default=0)
    comprehension_failed = models.PositiveIntegerField(default=0)
    #: Summed over its trials' screens. Null where nothing was counted.
    copies = models.PositiveIntegerField(null=True)
    tab_leaves = models.PositiveIntegerField(null=True)
    #: Cents earned for right answers, less any penalties.
    answer_bonus = models.PositiveIntegerField(default=0)
    #: The median over its items, set when it finishes.
    seconds_per_item = models.FloatField(null=True)
    feedback = models.TextField(null=True)

    started_at = models.DateTimeField(default=timezone.now)
    step_shown_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True)
    outcome = models.CharField(max_length=16, choices=Outcome, default="", db_index=True)
    #: The highest [pay] bonus that this person was shown or paid, in cents. It cannot fall.
    promised_bonus = models.PositiveIntegerField(default=0, db_index=True)
    #: Cents earned without filling a place: by stopping, by finishing after someone else, by
    #: being excluded and replaced, or by the researcher's choice after a withdrawal.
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

    @property
    def texts_finished(self) -> int:
        return self.items_done - self.items_skipped

    @property
    def filled_a_place(self) -> bool:
        return self.finished and not self.unplanned_pay and not self.withdrew

    @property
    def withdrew(self) -> bool:
        return self.returned == self.Return.WITHDRAWAL

    @property
    def gave_up_pay(self) -> bool:
        return self.withdrew and not (self.finished and self.unplanned_pay)

    @property
    def awaits_consent(self) -> bool:
        return not self.ended_at and self.intro.partition(" ")[0] == "consent"


class Trial(models.Model):
    """One pass through a phase's screens, stored from its first screen on."""

    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="trials")
    #: In the sitting's order, from 0.
    position = models.PositiveIntegerField()
    phase = models.TextField()
    condition = models.TextField(default="")
    block = models.PositiveIntegerField(null=True)
    #: Of two side by side, A. Null in a phase that has no text.
    item = models.ForeignKey(Item, models.PROTECT, null=True)
    #: On all its screens. Null if one of them could not be timed.
    seconds = models.FloatField(null=True)
    is_complete = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["attempt", "position"], name="tried_once")]


class Answer(models.Model):
    trial = models.ForeignKey(Trial, models.CASCADE, related_name="answers", db_index=False)
    question = models.TextField()
    value = models.TextField()
    #: For a question with `shuffle`, its options or rows as shown, as a JSON list.
    order = models.TextField(default="")
    #: The rest are of its screen.
    seconds = models.FloatField(null=True)
    revealed = models.BooleanField(default=False)
    clicks = models.PositiveIntegerField(default=0)
    timed_out = models.BooleanField(default=False)
    copies = models.PositiveIntegerField(null=True)
    tab_leaves = models.PositiveIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["trial", "question"], name="asked_once")]


class Turn(models.Model):
    """A message to a model, on the screen that an attempt has reached.

    When the person goes on, a question's turns become its answer, and are deleted.
    """

    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="turns", db_index=False)
    question = models.TextField()
    #: From 1.
    number = models.PositiveIntegerField()
    message = models.TextField()
    reply = models.TextField(null=True)
    #: Whether `max_tokens` ended the reply.
    is_cut = models.BooleanField(default=False)
    tries = models.PositiveIntegerField(default=1)
    #: A try that has no reply by then has failed. A known failure moves it into the past.
    waits_until = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["attempt", "question", "number"], name="sent_once")
        ]

    @cached_property
    def is_waiting(self) -> bool:
        """Read once for this copy of the row, so that all the parts of a page agree."""
        return self.reply is None and self.waits_until > timezone.now()

    @property
    def has_failed(self) -> bool:
        return self.reply is None and not self.is_waiting


class Posting(models.Model):
    """A HIT or a Prolific study, as the platform showed it at `seen_at`."""

    class State(models.TextChoices):
        DRAFT = "a draft"
        OPEN = "open"
        FULL = "full"
        PAUSED = "paused"
        #: By the platform itself, when a place was given back after the study was full.
        PAUSED_BY_RETURN = "paused after a return"
        STOPPED = "stopped"
        EXPIRED = "expired"

    key = models.TextField(unique=True)
    platform_id = models.TextField(unique=True)
    #: Null where one posting offers every list.
    list_number = models.PositiveIntegerField(null=True)
    places = models.PositiveIntegerField()
    state = models.CharField(max_length=24, choices=State, default=State.OPEN)
    seen_at = models.DateTimeField(null=True)
    #: Places that someone holds or has used.
    taken = models.PositiveIntegerField(default=0)
    #: Of those, the ones handed in by someone who has no attempt here.
    taken_by_strays = models.PositiveIntegerField(default=0)

    @property
    def most_rewards(self) -> int:
        """How many rewards it can come to pay unless it is opened or given more places."""
        return self.places if self.state == self.State.OPEN else self.taken


class Stray(models.Model):
    """A submission that the platform may yet approve, but that matches no attempt here."""

    submission_id = models.TextField(unique=True)
    is_handed_in = models.BooleanField(default=True)
    has_completion_code = models.BooleanField(default=False)
    is_asked_to_return = models.BooleanField(default=False)


class AccountedWork(models.Model):
    """A finished submission that is known to lack its answers: erased, or lost for good."""

    #: As a reward's key, which is a hash and so names nobody.
    key = models.CharField(max_length=64, primary_key=True)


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


class Failure(models.Model):
    """The latest failure of one kind of work on the platform, kept until that work succeeds."""

    class Work(models.TextChoices):
        READING = "reading"
        #: Opening, pausing or stopping a posting.
        CHANGING = "changing"
        PAYING = "paying"

    work = models.CharField(max_length=16, choices=Work, primary_key=True)
    message = models.TextField()
    failed_at = models.DateTimeField(default=timezone.now)


class Probe(models.Model):
    """Written by `publish` and looked for through `url`, to prove that both use one database."""

    key = models.CharField(max_length=24, primary_key=True, default=new_key)
    #: The [recruit] table with which the server should try its own credentials.
    recruit = models.JSONField(null=True)
    #: By name, the served models that the server should try to reach.
    chat_models = models.JSONField(default=dict)
