"""Erasing one participant. The ledger keeps their amounts, with nothing that names them."""

from pathlib import Path

from django.db import connection, transaction

from studyapp.design.published import Published
from studyapp.folder.study import Study
from studyapp.models import (
    NEVER,
    AccountedWork,
    Answer,
    Attempt,
    Invitation,
    Participant,
    Sitting,
    Trial,
    Turn,
)
from studyapp.money.ledger import reward_key, unknown_bonuses
from studyapp.money.owed import debts
from studyapp.recruiting.invitations import withdraw_invitation
from studyapp.results.export import KNOWN_COLUMNS, files_for
from studyapp.storage.files import remove_abandoned_drafts, replacing

#: The report's tables that have a row for a person.
PERSONAL_TABLES = ("free_text.csv", "people.csv", "trials.csv")


def find_participant(name: str) -> Participant | None:
    people = Participant.objects
    return people.filter(worker=name).first() or people.filter(pseudonym=name).first()


def still_owed(study: Published, participant: Participant) -> int:
    owed = debts(study)
    amounts = [(due.attempt, due.amount) for due in owed.due]
    amounts += [(attempt, cents) for attempt, _, cents in owed.waiting]
    return sum(cents for attempt, cents in amounts if attempt.participant_id == participant.pk)


def unconfirmed_bonuses(participant: Participant) -> int:
    """Return the cents that were sent to this person, and that the platform does not show yet."""
    return sum(line.amount for line in unknown_bonuses().filter(attempt__participant=participant))


def forget(study: Study, published: Published, participant: Participant) -> None:
    """Erase a participant: from files first, so that a rerun still finds them in the database."""
    from studyapp.money.sheet import erase_from_sheet, learn_lost_batches

    for _, path in files_for(published.terms, study.folder):
        drop_rows(path, participant.pseudonym)
    remove_report(study.report, participant.pseudonym)
    learn_lost_batches(published, study.folder)
    erase_from_sheet(study.folder, participant.worker)
    withdraw_invitation(study.folder, participant.worker)
    with transaction.atomic():
        # In the order that the server locks them, in case this person is answering right now.
        list(Participant.objects.filter(pk=participant.pk).select_for_update(no_key=True))
        for attempt in participant.attempts.select_for_update(no_key=True):
            if attempt.submission_id and attempt.finished:
                key = reward_key(attempt.submission_id, participant.worker)
                AccountedWork.objects.get_or_create(key=key)
        places = Sitting.objects.filter(holder__participant=participant)
        places.update(is_filled=False, holder=None, held_until=NEVER)
        participant.delete()
    remove_traces(study)


def finish_forgetting(study: Study, name: str) -> bool:
    """Finish erasing someone gone from the database. Return whether payments.csv named them."""
    from studyapp.money.sheet import erase_from_sheet

    was_listed = erase_from_sheet(study.folder, name)
    remove_traces(study)
    return was_listed


def remove_traces(study: Study) -> None:
    for parent in (study.folder, study.folder / "backups"):
        remove_abandoned_drafts(parent)
    # Deleted rows linger in the files until their space is reused.
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        else:
            for table in (Participant, Attempt, Trial, Answer, Turn, Invitation):
                cursor.execute(f"VACUUM (FULL, ANALYZE) {table._meta.db_table}")


def drop_rows(path: Path, pseudonym: str) -> None:
    from analysis import restore_text, write_csv
    from studyapp.folder.tables import read_table

    if path.exists():
        table = restore_text(read_table(path, expect=KNOWN_COLUMNS))
        if "participant" in table and table["participant"].eq(pseudonym).any():
            with replacing(path) as draft:
                write_csv(table[table["participant"] != pseudonym], draft)


def remove_report(report: Path, pseudonym: str) -> None:
    """Delete the report if it lists this person, since it quotes and counts their answers."""
    from analysis.rendering.blocks import MAIN_PAGE
    from analysis.rendering.folder import LISTING, listed_files

    tables = [path for name in PERSONAL_TABLES if (path := report / name).is_file()]
    if any(pseudonym.encode() in path.read_bytes() for path in tables):
        # The tables go last, so that an interrupted run still finds the person in them.
        others = [report / name for name in (MAIN_PAGE, *listed_files(report), LISTING)]
        for path in [*(path for path in others if path not in tables), *tables]:
            path.unlink(missing_ok=True)
