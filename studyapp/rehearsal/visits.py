"""A simulated worker's way through a platform's site and the study's real pages."""

import random
from collections import defaultdict
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from hits.sandbox import Sandbox, Worker
from studyapp.design.published import Published
from studyapp.errors import StudyError
from studyapp.models import Answer, Attempt, Invitation, Trial
from studyapp.rehearsal.browser import Browser, DirectBrowser, Page
from studyapp.rehearsal.chatting import converse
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


class Visitor:
    def __init__(self, study: Published, sandbox: Sandbox, person: Person) -> None:
        self.study, self.person = study, person
        platform = study.rules.recruit.platform
        # In the strictest form that any platform asks for.
        self.name = f"ASIM{person.number}"
        if invitation := Invitation.objects.order_by("pk").last():
            self.name = invitation.code
        self.site = Worker(sandbox.url, platform, self.name) if study.platform.pays else None
        self.next_url: str | None = f"{study.offer.entry_url}?participant={self.name}"

    def do_a_sitting(self, rng: random.Random) -> bool:
        browser = DirectBrowser(self.study.rules.recruit.url)
        return self.by_site(browser, self.site, rng) if self.site else self.by_link(browser)

    def by_link(self, browser: Browser) -> bool:
        last = self.work(browser, self.next_url) if self.next_url else None
        links = [url for url in last.buttons if url.endswith("/another/")] if last else []
        self.next_url = links[0] if links else None
        return last is not None

    def by_site(self, browser: Browser, site: Worker, rng: random.Random) -> bool:
        postings = site.available()
        for posting in rng.sample(postings, min(len(postings), PATIENCE)):
            if url := site.accept(posting):
                if last := self.work(browser, url):
                    site.submit(*((last.action, last.hidden) if last.hidden else last.buttons))
                    return True
                site.give_back(posting)
        return False

    def work(self, browser: Browser, url: str) -> Page | None:
        """Answer every page and return the last, or None if turned away."""
        page = checked(browser.open(url))
        if "step" not in page.hidden:
            return None
        # The pages rightly hide the key, which a simulated worker needs to be right or wrong by.
        attempt = Attempt.objects.get(participant__worker=self.name, outcome="")
        protocol = self.study.protocol
        every_step = first_examples(protocol, attempt.sitting) + sitting_steps(protocol, attempt)
        steps = {step.key: step for step in every_step}
        # For each screen met, its seconds where its clock has settled them already.
        met: dict[str, float | None] = {}
        while key := page.hidden.get("step"):
            step = steps.get(key) or steps.get(key.removesuffix(SECOND_TRY))
            if step and step.kind == "screen" and step.key not in met:
                page = self.look_around(browser, page)
                page = self.chat(browser, page, attempt, step)
                met[step.key] = self.let_the_clock_run(attempt, step)
            limit = step.screen.time_limit if step else None
            is_in_time = step and not (limit and met.get(step.key) == limit)
            page = browser.send(page, self.answers(step) if step and is_in_time else {})
            if not page.hidden.get("step", "").endswith(SECOND_TRY):
                checked(page)
        self.take_time(attempt, [(steps[key], seconds) for key, seconds in met.items()])
        return page

    def look_around(self, browser: Browser, page: Page) -> Page:
        """Perhaps press the screen's reveal button, and perhaps follow one of its links."""
        if page.can_reveal and self.person.reveals():
            page = checked(browser.send(page, {"reveal": ["1"]}))
        if page.sources and self.person.clicks():
            browser.click(self.person.rng.choice(page.sources))
        return page

    def chat(self, browser: Browser, page: Page, attempt: Attempt, step: Step) -> Page:
        protocol = self.study.protocol
        for name in protocol.conversations(step.screen.ask):
            form = self.person.answer(protocol, step, name, name, records_at(protocol, step))
            page = checked(converse(browser, page, attempt, name, form.get(name, [])))
        return page

    def let_the_clock_run(self, attempt: Attempt, step: Step) -> float | None:
        """Spend a timed screen's seconds at once, and return them.

        The screen's start is moved back in the throwaway database. The server has no way to skip a
        wait, so there is none for a real participant to find.
        """
        if not (step.screen.wait or step.screen.time_limit):
            return None
        seconds = self.person.seconds_by_the_clock(step.screen, self.typical_seconds(step))
        started = timezone.now() - timedelta(seconds=seconds)
        Attempt.objects.filter(pk=attempt.pk).update(step_shown_at=started)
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
    def take_time(self, attempt: Attempt, met: list[tuple[Step, float | None]]) -> None:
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


def answers_in(trial: Blank) -> QuerySet[Answer]:
    return Answer.objects.filter(trial_id=trial)


def checked(page: Page) -> Page:
    if page.status != 200:
        raise StudyError(f"A page answered with HTTP {page.status}.")
    return page
