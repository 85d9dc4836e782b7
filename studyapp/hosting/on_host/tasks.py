"""What `deploy` asks of the host, through the same exchange as any command."""

import sys
from collections.abc import Callable
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from hits import Status
from studyapp.design.published import find_published
from studyapp.errors import StudyError
from studyapp.folder.study import load_study
from studyapp.hosting.digest import digest_of
from studyapp.hosting.on_host import server
from studyapp.hosting.shared_files import DAILY
from studyapp.maintenance.backup import backup, new_backup_path
from studyapp.models import Attempt, FrozenDesign, Probe
from studyapp.money import owed
from studyapp.money.ledger import unknown_bonuses
from studyapp.storage.database import open_database
from studyapp.storage.ownership import SQLITE_FILE
from studyapp.words import count

#: No `pay` can ever send these, so waiting for it would keep the study on the host for ever.
BEYOND_PAY = (owed.WAITING[Status.REJECTED], owed.OUT_OF_REACH)


def settle(folder: Path) -> dict[str, str]:
    """Return the published design's key, and a probe that only this study's server will know."""
    if load_study(folder).file.recruit.url != settings.PUBLIC_URL:
        # The server reads `url` when it starts.
        with server.stopped(folder):
            pass
    open_database()
    Probe.objects.all().delete()
    published = find_published()
    return {"design": published.design.key if published else "", "probe": Probe.objects.create().pk}


def check_it_is_over(folder: Path) -> None:
    stays = "so it stays on the host"
    if not (study := find_published()):
        # Only a published study gets daily backups, and these may now be all that is left of it.
        if latest := max(folder.glob(f"{DAILY}/*.zip"), default=None):
            raise StudyError(
                f"The host has lost the study's database but has backups of it, {stays}. Run "
                f"`secondguess restore {DAILY}/{latest.name}` first, or restore a later backup."
            )
        return
    if study.design.state != FrozenDesign.State.CLOSED:
        raise StudyError(f"The study is not closed, {stays}. Run `secondguess close` first.")
    at_work = Attempt.objects.filter(ended_at=None, expires_at__gt=timezone.now())
    if times := list(at_work.exclude(consent=None).values_list("expires_at", flat=True)):
        raise StudyError(
            f"{count(len(times), 'person is', 'people are')} still at work on the study, {stays}. "
            f"Unless they go on, their time runs out by {max(times):%Y-%m-%d %H:%M} UTC."
        )
    debts = owed.debts(study)
    beyond_pay = sum(cents for _, why, cents in debts.waiting if why in BEYOND_PAY)
    if due := debts.total - beyond_pay + sum(line.amount for line in unknown_bonuses()):
        raise StudyError(
            f"The study owes {study.money(due)}, or has yet to see it arrive, {stays}. Run "
            "`secondguess pay` first."
        )
    if beyond_pay:
        print(
            f"Warning: the platform cannot pay {study.money(beyond_pay)} of work that was rejected "
            "or late. `secondguess pay` lists it, also once the study is home.",
            file=sys.stderr,
        )


def pack(folder: Path) -> dict[str, str]:
    """Write the last backup, and return its name with the digest of the database itself."""
    open_database()
    check_it_is_over(folder)
    backup(folder, path := new_backup_path(folder))
    return {"name": path.name, "digest": digest_of(folder / SQLITE_FILE)}


TASKS: dict[str, Callable[[Path], object]] = {
    task.__name__: task for task in (settle, check_it_is_over, pack)
}
