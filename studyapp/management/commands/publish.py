from typing import Any

from django.core.management.base import CommandParser

from studyapp.design.departures import changes_since_preregistration
from studyapp.design.ethics_stamp import ethics_warnings
from studyapp.design.own_texts import translation_warnings
from studyapp.design.platforms import platform_for
from studyapp.design.published import find_published
from studyapp.design.text_warnings import text_warnings
from studyapp.errors import StudyError
from studyapp.folder.own_sheets import set_aside
from studyapp.jobs.explaining.one_label import one_label_warnings
from studyapp.management.base import StudyCommand
from studyapp.money.adjustment import store_a_lower_bonus
from studyapp.recruiting.interim_looks import reopening_warnings
from studyapp.recruiting.invitations import MOST_INVITATIONS, invite, write_invitations
from studyapp.recruiting.launch import check_money, describe, prepare, still_to_do
from studyapp.recruiting.publishing import publish
from studyapp.storage.database import alone
from studyapp.storage.ownership import refuse_a_copy
from studyapp.words import count


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--yes", action="store_true", help="do it, not only print the plan")
        parser.add_argument("--reopen", action="store_true", help="recruit again after `close`")
        parser.add_argument(
            "--places",
            type=int,
            metavar="N",
            help="open only N places in all, evenly over the conditions; without it, every place",
        )
        parser.add_argument(
            "--invitations", type=int, metavar="N", help="raise the number of invitations to N"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        recruit, total = self.study.file.recruit, options["invitations"]
        is_link = not platform_for(recruit).pays
        by_invitation = is_link and not recruit.open
        if total is not None and not (by_invitation and 0 < total <= MOST_INVITATIONS):
            raise StudyError(
                f"--invitations takes 1 to {MOST_INVITATIONS:,}, in a link study with open = false."
            )
        self.warn_of_unused_keys()
        with alone():
            if options["yes"] and (stored := find_published()):
                refuse_a_copy(stored.design)
                for line in store_a_lower_bonus(stored, self.study.file)[1]:
                    self.stdout.write(line)
            launch = prepare(self.study, reopen=options["reopen"], places=options["places"])
            self.stdout.write(describe(launch) + "\n\n")
            for change in changes_since_preregistration(self.study.folder, launch.draft):
                self.warn(f"since the preregistration, {change}. The report will list that.")
            for warning in [
                *ethics_warnings(self.study, launch.draft),
                *reopening_warnings(launch.published),
                *translation_warnings(self.study, launch.draft),
                *text_warnings(self.study, launch.draft),
                *one_label_warnings(launch.draft.items),
            ]:
                self.warn(warning)
            check_money(launch)
            to_do = still_to_do(launch)
            if not options["yes"]:
                for fault in to_do:
                    self.stdout.write(f"First: {fault}")
                self.stdout.write("Nothing was published. Add --yes to go ahead.")
                return
            if to_do:
                raise StudyError(" ".join(to_do))
            if unfit := launch.consent_fault:
                self.warn(f"before real people take part: {unfit}")
            for note in set_aside(self.study.folder) if launch.published is None else []:
                self.stdout.write(note)
            published = publish(launch)
            self.stdout.write(f"The study is open. Its design is {published.design.hash[:12]}.")
            if by_invitation:
                made = count(invite(published, total, has_grown=launch.opens_more), "invitation")
                self.stdout.write(f"{write_invitations(published, self.study.folder)} has {made}.")
            elif is_link:
                self.stdout.write(f"Send people to {published.offer.entry_url}")
            if is_link:
                self.stdout.write(f"The completion code is {published.offer.completion_code}.")
