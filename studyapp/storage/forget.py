"""Erasing one participant. The ledger keeps their amounts, with nothing that names them."""

from django.db import connection, transaction

from studyapp.design.published import Published
from studyapp.errors import StudyError
from studyapp.folder.study import Study
from studyapp.models import NEVER, Annotation, Attempt, Invitation, Participant, Sitting
from studyapp.money.owed import debts
from studyapp.recruiting.invitations import INVITATIONS, write_invitations
from studyapp.results.export import COLUMNS
from studyapp.storage.files import replacing


def find_participant(name: str) -> Participant:
    people = Participant.objects
    found = people.filter(worker=name.strip()).first() or people.filter(pseudonym=name).first()
    if found is None:
        raise StudyError(f"No participant has the id or pseudonym {name!r}.")
    return found


def still_owed(study: Published, participant: Participant) -> int:
    owed = debts(study.terms)
    amounts = [(due.attempt, due.amount) for due in owed.due]
    amounts += [(attempt, cents) for attempt, _, cents in owed.waiting]
    return sum(cents for attempt, cents in amounts if attempt.participant_id == participant.pk)


def forget(study: Study, published: Published, participant: Participant) -> None:
    from studyapp.money.sheet import SHEET, write_sheet

    # The file first: if this is interrupted, the person can still be found to finish the job.
    drop_rows(study, participant.pseudonym)
    with transaction.atomic():
        # In the order that the server locks them, in case this person is answering right now.
        list(Participant.objects.filter(pk=participant.pk).select_for_update(no_key=True))
        list(participant.attempts.select_for_update(no_key=True))
        places = Sitting.objects.filter(holder__participant=participant)
        places.update(is_filled=False, holder=None, held_until=NEVER)
        Invitation.objects.filter(code=participant.worker).delete()
        participant.delete()
    if (study.folder / SHEET).exists():
        write_sheet(published, study.folder)
    if (study.folder / INVITATIONS).exists():
        write_invitations(published, study.folder)
    # Deleted rows linger in the files until their space is reused.
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        else:
            for table in (Participant, Attempt, Annotation, Invitation):
                cursor.execute(f"VACUUM (FULL, ANALYZE) {table._meta.db_table}")


def drop_rows(study: Study, pseudonym: str) -> None:
    from analysis import restore_text, write_csv
    from studyapp.folder.tables import read_table

    if study.annotations.exists():
        table = restore_text(read_table(study.annotations, expect=COLUMNS))
        if "participant" in table and table["participant"].eq(pseudonym).any():
            with replacing(study.annotations) as draft:
                write_csv(table[table["participant"] != pseudonym], draft)
