"""What `publish` would do, and what stands in its way. Nothing here changes the platform."""

from dataclasses import dataclass

import hits
from studyapp.design.consent import consent_fault, consent_text, consent_version
from studyapp.design.draft import Draft, draft_design
from studyapp.design.freeze import changes
from studyapp.design.published import Published, find_published
from studyapp.design.rules import Rules
from studyapp.design.summary import design_rows, money_rows
from studyapp.design.terms import Terms
from studyapp.errors import StudyError
from studyapp.folder.study import Study
from studyapp.models import Attempt, FrozenDesign
from studyapp.money.budget import projected_cost
from studyapp.recruiting.places import planned_places, wanted_places
from studyapp.recruiting.reach import is_local, reach_fault
from studyapp.recruiting.sync import fetch
from studyapp.words import aligned, count

State = FrozenDesign.State


@dataclass(frozen=True)
class Launch:
    draft: Draft
    consent: str
    #: None where the design is still to be frozen.
    published: Published | None
    postings: dict[str, hits.Posting]
    wanted: dict[str, int]
    balance: hits.Balance | None
    reopen: bool

    @property
    def terms(self) -> Terms:
        return self.published.terms if self.published else self.draft.terms

    @property
    def state(self) -> str:
        return self.published.design.state if self.published else State.PUBLISHING

    @property
    def new_places(self) -> int:
        """Those that the platform has yet to set money aside for."""
        # A draft holds no money. One that people have come through is full, not a draft.
        drafts_only = self.state == State.PUBLISHING and not self.terms.platform.posts_each_list
        is_draft = bool(self.postings) and drafts_only and not Attempt.objects.exists()
        held = [p.places for p in self.postings.values() if p.is_open or not is_draft]
        return sum(self.wanted.values()) - sum(held)


def prepare(study: Study, *, reopen: bool = False) -> Launch:
    rules = Rules.of(study.file)
    if rules.recruit.platform == "mturk" and not rules.recruit.endpoint_url:
        # Say that MTurk has closed before asking for anything else to be put right.
        check_offer(Terms(rules, 1, 1))
    draft, published = draft_design(study), find_published(study)
    if published and (changed := changes(published.rules, draft)):
        if has_opened(published):
            raise StudyError(
                f"The design was frozen at publish, but {'; '.join(changed)}. "
                "Put that back, or start a new study folder."
            )
        published = None
    if published and published.design.state == State.CLOSED and not reopen:
        raise StudyError("This study is closed. To recruit again, add --reopen.")
    terms = published.terms if published else draft.terms
    check_offer(terms)
    postings, submissions = fetch(published) if published else ([], [])
    return Launch(
        draft,
        consent_text(study),
        published,
        {posting.key: posting for posting in postings},
        wanted_places(terms, submissions) if published else planned_places(terms),
        terms.platform.balance(),
        reopen,
    )


def check_offer(terms: Terms) -> None:
    terms.platform.check(terms.offer("key", "FINISHED", "STOPPED"))


def has_opened(published: Published) -> bool:
    if published.design.state != State.PUBLISHING or Attempt.objects.exists():
        return True
    return any(posting.is_open for posting in published.platform.postings(published.offer))


def describe(launch: Launch) -> str:
    terms, recruit = launch.terms, launch.terms.rules.recruit
    where = f", through {recruit.endpoint_url}" if recruit.endpoint_url else ""
    rows = [("Platform", recruit.platform + where), *design_rows(terms, len(launch.draft.items))]
    rows += money_rows(terms)
    if terms.platform.pays:
        balance = launch.balance
        shown = hits.money(balance.amount, balance.currency) if balance else "not known"
        new = count(len(launch.wanted.keys() - launch.postings), *posting_names(terms))
        rows += [("Balance", shown), ("To open", f"{count(launch.new_places, 'place')}, in {new}")]
    if launch.published and launch.published.design.consent_id != consent_version(launch.consent):
        rows.append(("Consent", "consent.md has changed; people who start later will see this one"))
    return aligned(rows)


def posting_names(terms: Terms) -> tuple[str, str]:
    return (
        ("new HIT", "new HITs") if terms.platform.posts_each_list else ("new study", "new studies")
    )


def check_money(launch: Launch) -> None:
    terms, pay = launch.terms, launch.terms.rules.pay
    cost = projected_cost(terms) if launch.published else terms.cost.total
    # The platform can come to pay for every place, whether or not it fills a sitting.
    spare = sum(launch.wanted.values()) - terms.sittings
    cost = max(cost, terms.cost.total + spare * (terms.reward + terms.reward_fee))
    if cost > pay.budget and (launch.state == State.PUBLISHING or launch.new_places):
        raise StudyError(
            f"The study costs {hits.money(cost, pay.currency)} with fees, which is over [pay] "
            f"budget of {hits.money(pay.budget, pay.currency)}. Raise that, or shrink the study."
        )
    needed, balance = launch.new_places * terms.sitting_cost.total, launch.balance
    if balance and balance.currency != pay.currency:
        raise StudyError(
            f"Your account pays in {balance.currency}, but [pay] currency is {pay.currency}. "
            "Change the currency and the amounts."
        )
    if balance and needed > max(balance.amount, 0):
        raise StudyError(
            f"Opening these places needs {hits.money(needed, pay.currency)} with fees, but your "
            f"balance is {hits.money(balance.amount, pay.currency)}. Add funds first."
        )


def still_to_do(launch: Launch) -> list[str]:
    url = launch.terms.rules.recruit.url
    faults = [reach_fault(url), None if is_local(url) else consent_fault(launch.consent)]
    return [fault for fault in faults if fault]
