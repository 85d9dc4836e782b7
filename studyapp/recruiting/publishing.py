"""Opening, pausing and closing recruitment. Each can be killed and run again."""

from tqdm import tqdm

from hits import Posting, Refused
from studyapp.design.freeze import freeze, stored_consent
from studyapp.design.published import Published, require_published
from studyapp.folder.study import Study
from studyapp.models import FrozenDesign
from studyapp.recruiting.launch import Launch
from studyapp.recruiting.sync import find_postings, store
from studyapp.worker import leases

State = FrozenDesign.State


def publish(study: Study, launch: Launch, *, simulated: bool = False) -> Published:
    if launch.published is None:
        freeze(launch.draft, launch.consent, simulated=simulated)
    published = require_published(study)
    published.save_adjustments()
    published.design.consent = stored_consent(launch.consent)
    published.design.save(update_fields=["consent"])
    if launch.state != State.PUBLISHING:
        # First, so that nobody whom the platform sends is told that the study is closed.
        published.set_state(State.OPEN)

    platform, offer = published.platform, published.offer
    unfilled = set(map(str, leases.unfilled().values_list("list_number", flat=True)))
    for key in tqdm(launch.wanted, desc="Publishing", unit="posting", disable=None, leave=False):
        places = launch.wanted[key]
        posting = launch.postings.get(key) or platform.create(offer, key, places)
        store(posting)
        if places > posting.places:
            platform.add_places(posting, places)
        if not posting.is_open and (key in unfilled if platform.posts_each_list else unfilled):
            reopen(published, posting, places, was_closed=launch.reopen)
    find_postings(published)
    published.set_state(State.OPEN)
    return published


def reopen(study: Published, posting: Posting, places: int, *, was_closed: bool) -> None:
    try:
        study.platform.open(posting)
    except Refused:
        if not was_closed or study.platform.posts_each_list:
            raise
        # Only a further place restarts a stopped Prolific study. No sitting means no pay for it.
        study.platform.add_places(posting, places + 1)
        study.platform.open(posting)


def close(study: Published, *, pause: bool) -> None:
    """Our own door shuts first, so that it holds even if the platform does not answer."""
    pause = pause and study.design.state != State.CLOSED
    study.set_state(State.PAUSED if pause else State.CLOSED)
    for posting in find_postings(study):
        (study.platform.pause if pause else study.platform.close)(posting)
