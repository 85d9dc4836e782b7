"""Opening, pausing and closing recruitment. Each step is safe to kill and run again."""

from collections import Counter
from contextlib import suppress

from django.conf import settings
from tqdm import tqdm

from hits import PlatformError, PostingState, Refused
from studyapp.design.analysis_plan import write_plan
from studyapp.design.freeze import freeze, stored_consent
from studyapp.design.published import Published, require_published
from studyapp.errors import StudyError
from studyapp.models import Failure, FrozenDesign, Posting
from studyapp.money.budget import affords_another
from studyapp.money.forecast import forecast
from studyapp.money.places import Opening, open_sittings, unfilled_by_list
from studyapp.recruiting import postings
from studyapp.recruiting.failures import remembering_failure
from studyapp.recruiting.interim_looks import note_reopening
from studyapp.recruiting.launch import Launch
from studyapp.recruiting.sync import PlatformRecord, StaleCopy, fetch
from studyapp.sittings import leases
from studyapp.words import count

State = FrozenDesign.State


def publish(launch: Launch, *, simulated: bool = False) -> Published:
    """Freeze or adjust the design, open its places on the platform, and return the study."""
    if launch.published is None:
        freeze(launch.draft, launch.consent, simulated=simulated, places=launch.places)
    published = launch.published or require_published()
    note_reopening(published)
    write_plan(published, settings.STUDY_FOLDER)
    if launch.adjustment:
        launch.adjustment.store_all_but_a_higher_bonus()
        open_sittings(launch.places)
    state_before = State(published.design.state)
    if state_before != State.PUBLISHING:
        # Open here first, so that nobody whom the platform sends is told that the study is closed.
        published.set_state(State.OPEN)
    try:
        with remembering_failure(Failure.Work.CHANGING):
            for opening in tqdm(
                launch.openings, desc="Publishing", unit="posting", disable=None, leave=False
            ):
                carry_out(published, launch, opening)
    except PlatformError as error:
        published.set_state(state_before)
        if isinstance(error, Refused):
            read_again(published)
        raise
    if launch.adjustment:
        launch.adjustment.store()
    published.design.consent = stored_consent(launch.consent)
    published.design.save(update_fields=["consent"])
    published.set_state(State.OPEN)
    if launch.openings:
        read_again(published)
    return published


def carry_out(study: Published, launch: Launch, opening: Opening) -> None:
    posting = launch.postings.get(opening.key)
    if posting is None:
        posting = study.platform.create(study.offer, opening.key, opening.places)
        # Stored at once, since its first arrival may come before the last posting is made.
        postings.store(posting)
    if opening.places > posting.places:
        study.platform.add_places(posting, opening.places)
    if not posting.is_open:
        # From here on it may be live, so it must never be taken for a draft that was deleted.
        drafts = Posting.objects.filter(key=posting.key, state=Posting.State.DRAFT)
        drafts.update(state=Posting.State.OPEN)
        study.platform.open(posting)


def read_again(study: Published) -> None:
    """Read the platform again for `status`. On failure the older reading stays, with its age."""
    with suppress(PlatformError, StaleCopy):
        fetch(study)


def close(study: Published, *, pause: bool) -> None:
    """Pause or close the study, in our database first, in case the platform does not answer."""
    pause = pause and study.design.state != State.CLOSED
    study.set_state(State.PAUSED if pause else State.CLOSED)
    try:
        with remembering_failure(Failure.Work.CHANGING):
            found = postings.find_postings(study)
            for posting in tqdm(found, desc="Closing", unit="posting", disable=None, leave=False):
                (study.platform.pause if pause else study.platform.close)(posting)
    except PlatformError as error:
        raise StudyError(
            f"The study is {study.design.state} here, but {study.platform.title} may still be "
            f"sending people. {error} Run this again, or `secondguess sync`."
        ) from error
    read_again(study)


@remembering_failure(Failure.Work.CHANGING)
def repair(study: Published, record: PlatformRecord) -> list[str]:
    """Stop, pause or resume postings to match our own state. Return what was done, in words."""
    platform, free, unfilled = study.platform, leases.free(), unfilled_by_list()
    is_out_of_money = free.exists() and not affords_another(study.terms, free)
    done: Counter[str] = Counter()
    for stored in Posting.objects.filter(key__in=record.postings):
        posting, is_open = record.postings[stored.key], stored.state == Posting.State.OPEN
        is_wanted = study.is_recruiting and unfilled[stored.list_number] and not is_out_of_money
        if study.design.state == State.CLOSED and (is_open or posting.state == PostingState.PAUSED):
            platform.close(posting)
            done["Stopped {}, since the study is closed."] += 1
        elif is_open and not is_wanted:
            platform.pause(posting)
            done["Paused {}, since whoever came would be turned away."] += 1
        elif stored.state == Posting.State.PAUSED_BY_RETURN and is_wanted:
            resumed = Opening(stored.key, stored.places, stored)
            if forecast(study, [resumed]).if_filled <= study.rules.pay.budget:
                platform.refill(posting)
                done["Resumed {}, to refill a place that was given back."] += 1
    if done:
        read_again(study)
    return [
        sentence.format(f"{count(number, *platform.posting_names)} on {platform.title}")
        for sentence, number in done.items()
    ]
