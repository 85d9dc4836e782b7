"""A simulated worker's way through a platform's site and the study's real pages."""

import random
from contextlib import closing

from hits.sandbox import Sandbox, Worker
from studyapp.design.published import Published
from studyapp.errors import StudyError
from studyapp.models import Attempt, Invitation, Item
from studyapp.rehearsal.browser import Browser, Page
from studyapp.rehearsal.person import Person
from studyapp.sittings.attempts import median_item_seconds
from studyapp.sittings.steps import SECONDS, sitting_steps

#: How many postings with texts already seen a worker tries before leaving.
PATIENCE = 5


class Visitor:
    def __init__(self, study: Published, sandbox: Sandbox, person: Person) -> None:
        self.study, self.person = study, person
        platform = study.rules.recruit.platform
        self.name = f"{person.number:024x}" if platform == "prolific" else f"ASIM{person.number}"
        if invitation := Invitation.objects.order_by("pk").last():
            self.name = invitation.code
        self.site = Worker(sandbox.url, platform, self.name) if study.platform.pays else None
        self.next_url: str | None = f"{study.offer.entry_url}?participant={self.name}"

    def do_a_sitting(self, rng: random.Random) -> bool:
        with closing(Browser(self.study.rules.recruit.url)) as browser:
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
        steps = {step.key: step for step in sitting_steps(attempt.sitting)}
        items = Item.objects.filter(list_number=attempt.sitting.list_number).in_bulk()
        while key := page.hidden.get("step"):
            if (step := steps.get(key)) is None:
                answer = page.options[0] if page.options else ""
            elif step.kind == "check":
                answer = self.person.check(step.value)
            else:
                answer = self.person.answer(step.question, items[step.value].record)
            page = checked(browser.send(page, answer))
        self.take_time(attempt)
        return page

    def take_time(self, attempt: Attempt) -> None:
        """Store a person's times, or a rule on speed would exclude every simulated answer."""
        typical = self.study.rules.design.seconds_per_item / len(SECONDS)
        for pk in attempt.annotations.order_by("pk").values_list("pk", flat=True):
            times = {name: self.person.seconds(typical) for name in SECONDS}
            attempt.annotations.filter(pk=pk).update(**times)
        attempt.seconds_per_item = median_item_seconds(attempt)
        attempt.save(update_fields=["seconds_per_item"])


def checked(page: Page) -> Page:
    if page.status != 200:
        raise StudyError(f"A page answered with HTTP {page.status}.")
    return page
