from collections import Counter
from typing import Any

from django.db.models import Sum

from studyapp.design.published import require_published
from studyapp.management.base import StudyCommand
from studyapp.models import Posting
from studyapp.money.owed import debts
from studyapp.money.statement import loose_ends
from studyapp.recruiting.places import wanted_places
from studyapp.recruiting.sync import sync
from studyapp.storage.database import alone
from studyapp.words import count


class Command(StudyCommand):
    def handle(self, *args: Any, **options: Any) -> None:
        published = require_published(self.study)
        if not published.platform.pays:
            self.stdout.write("A link study has no platform to reconcile with.")
            return
        with alone():
            submissions = sync(published)
        statuses = Counter(submission.status for submission in submissions)
        shown = ", ".join(f"{number:,} {status}" for status, number in statuses.items())
        self.stdout.write(f"The platform shows {shown or 'no submissions'}.")
        for note in loose_ends(published, debts(published.terms)):
            self.stdout.write(note)
        have = Posting.objects.aggregate(total=Sum("places", default=0))["total"]
        if short := sum(wanted_places(published.terms, submissions).values()) - have:
            self.stdout.write(
                f"Filling every sitting needs {count(short, 'more place')}. "
                "`secondguess publish` shows the cost."
            )
