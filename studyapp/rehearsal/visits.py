"""A simulated worker's way through a platform's site and the study's real pages."""

import random
from collections import defaultdict
from urllib.parse import urlsplit

from django.db import transaction
from django.db.models import QuerySet
from django.urls import resolve

from hits.sandbox import Sandbox, Worker
from studyapp.design.published import Published, load_published
from studyapp.errors import StudyError
from studyapp.models import Answer, Attempt, Invitation, Trial
from studyapp.participant_pages.tokens import attempt_named
from studyapp.rehearsal.browser import DirectBrowser, Page
from studyapp.rehearsal.chatting import converse
from studyapp.rehearsal.clock import set_clock
from studyapp.rehearsal.person import Person
from studyapp.sittings.attempts import median_item_seconds
from studyapp.sittings.steps import (
    SECOND_TRY,
    Step,
    field_at,
    first_examples,
    records_at,
    sitting_steps,
)
from studyapp.storage.statements import Blank, find, instances, update

#: How many postings with texts already seen a worker tries before leaving.
PATIENCE = 5
#: Screens, each with its seconds where its clock has settled them already.
Met = list[tuple[Step, float | None]]


class Visitor:
    """A simulated worker, who begins sittings in one process and may finish them in another.

    Beginning takes a place, so its order decides who sees what. Finishing affects nobody else.
    """

    def __init__(self, study: Published, sandbox: Sandbox, person: Person) -> None:
        self.study, self.person = study, person
        platform = study.rules.recruit.platform
        # In the strictest form that any platform asks for.
        self.name = f"ASIM{person.number}"
        if invitation := Invitation.objects.order_by("pk").last():
            self.name = invitation.code
        self.site = Worker(sandbox.url, platform, self.name) if study.platform.pays else None
        self.next_url: str | None = f"{study.offer.entry_url}?participant={self.name}"
        self.browser = DirectBrowser(study.rules.recruit.url)
        #: For each sitting that is begun, the first page after its introduction.
        self.begun: list[Page] = []

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "study"}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state, study=load_published())

    def begin_a_sitting(self, rng: random.Random) -> bool:
        """Take a place and go through its introduction. Return False if there is none."""
        # Only separate postings can be held at once.
        if not self.study.platform.posts_each_list:
            self.finish()
        if self.site is None:
            return self.next_url is not None and self.enter(self.next_url)
        postings = self.site.available()
        for posting in rng.sample(postings, min(len(postings), PATIENCE)):
            if url := self.site.accept(posting):
                if self.enter(url):
                    return True
                self.site.give_back(posting)
        return False

    def enter(self, url: str) -> bool:
        page = checked(self.browser.open(url))
        if "step" not in page.hidden:
            return False
        if (attempt := attempt_on(page)).intro:
            page, _ = self.work(page, attempt, only=attempt.intro.split())
        self.begun.append(page)
        return True

    def finish(self) -> None:
        """Answer the sittings that are begun, and hand them in."""
        while self.begun:
            attempt = attempt_on(page := self.begun.pop(0))
            # The wait until now must not use up the time limit of the page that is open.
            if attempt.is_clock_running:
                set_clock(attempt, 0)
            last, met = self.work(page, attempt)
            self.take_time(attempt, met)
            if self.site:
                self.site.submit(*((last.action, last.hidden) if last.hidden else last.buttons))
            self.next_url = next((url for url in last.buttons if url.endswith("/another/")), None)

    def work(self, page: Page, attempt: Attempt, only: list[str] | None = None) -> tuple[Page, Met]:
        """Answer every page, or `only` these steps. Return the next page, and the screens met."""
        protocol = self.study.protocol
        every_step = first_examples(protocol, attempt.sitting) + sitting_steps(protocol, attempt)
        steps = {step.key: step for step in every_step}
        met: dict[str, float | None] = {}
        while key := page.hidden.get("step", "").removesuffix(SECOND_TRY):
            if only is not None and key not in only:
                break
            step = steps.get(key)
            if step and step.kind == "screen" and key not in met:
                page = self.chat(self.look_around(page), attempt, step)
                met[key] = self.let_the_clock_run(attempt, step)
            limit = step.screen.time_limit if step else None
            is_in_time = step and not (limit and met.get(key) == limit)
            page = self.browser.send(page, self.answers(step) if step and is_in_time else {})
            if not page.hidden.get("step", "").endswith(SECOND_TRY):
                checked(page)
        return page, [(steps[key], seconds) for key, seconds in met.items()]

    def look_around(self, page: Page) -> Page:
        """Perhaps press the screen's reveal button, and perhaps follow one of its links."""
        if page.can_reveal and self.person.reveals():
            page = checked(self.browser.send(page, {"reveal": ["1"]}))
        if page.sources and self.person.clicks():
            self.browser.click(self.person.rng.choice(page.sources))
        return page

    def chat(self, page: Page, attempt: Attempt, step: Step) -> Page:
        protocol = self.study.protocol
        for name in protocol.conversations(step.screen.ask):
            form = self.person.answer(protocol, step, name, name, records_at(protocol, step))
            page = checked(converse(self.browser, page, attempt, name, form.get(name, [])))
        return page

    def let_the_clock_run(self, attempt: Attempt, step: Step) -> float | None:
        """Spend a timed screen's seconds at once, and return them."""
        if not (step.screen.wait or step.screen.time_limit):
            return None
        seconds = self.person.seconds_by_the_clock(step.screen, self.typical_seconds(step))
        set_clock(attempt, seconds)
        return seconds

    def typical_seconds(self, step: Step) -> float:
        return self.study.rules.design.seconds_per_item / len(step.numbers)

    def answers(self, step: Step) -> dict[str, list[str]]:
        if step.kind == "check":
            return {"check": [self.person.check(step.trial.check)]}
        protocol, field = self.study.protocol, field_at(self.study.terms, step)
        asked = step.screen.ask if step.kind == "screen" else ()
        records = records_at(protocol, step) if asked else []
        form: dict[str, list[str]] = {}
        for name in (name for name in asked if not protocol.questions[name].conversation):
            form |= self.person.answer(protocol, step, name, field or name, records)
        return form

    @transaction.atomic
    def take_time(self, attempt: Attempt, met: Met) -> None:
        """Store a person's times, or a rule on speed would exclude every simulated answer."""
        by_trial: dict[int | None, list[float]] = defaultdict(list)
        by_question: dict[tuple[int | None, str], float] = {}
        for step, by_the_clock in met:
            if not step.is_example:
                seconds = by_the_clock or self.person.seconds(self.typical_seconds(step))
                by_trial[step.position].append(seconds)
                by_question |= {(step.position, name): seconds for name in step.screen.ask}
        for position, times in by_trial.items():
            if trial := find(Trial, attempt_id=attempt.pk, position=position or 0):
                trial.seconds = sum(times)
                update(trial)
                for answer in instances(Answer, answers_in, trial=trial.pk):
                    answer.seconds = by_question[position, answer.question]
                    update(answer)
        attempt.seconds_per_item = median_item_seconds(attempt)
        attempt.save(update_fields=["seconds_per_item"])


def attempt_on(page: Page) -> Attempt:
    """Look up a page's attempt. The page hides the key, which a simulated worker needs."""
    return attempt_named(resolve(urlsplit(page.url).path).kwargs["token"])


def answers_in(trial: Blank) -> QuerySet[Answer]:
    return Answer.objects.filter(trial_id=trial)


def checked(page: Page) -> Page:
    if page.status != 200:
        raise StudyError(f"A page answered with HTTP {page.status}.")
    return page
