"""What `publish` would do, and what stands in its way. Nothing here changes the platform."""

from collections import Counter
from dataclasses import dataclass, replace

from django.db import transaction

import hits
from studyapp.design.chat_models import chat_rows
from studyapp.design.consent import consent_fault, consent_text, consent_version, written_consent
from studyapp.design.draft import Draft, draft_design
from studyapp.design.freeze import changed_skips, changes
from studyapp.design.planning.summary import design_rows, money_rows
from studyapp.design.platforms import platform_for
from studyapp.design.published import Published, find_published
from studyapp.design.terms import Terms
from studyapp.errors import StudyError
from studyapp.folder.study import Study
from studyapp.models import Attempt, FrozenDesign
from studyapp.money import ledger
from studyapp.money.adjustment import Adjustment
from studyapp.money.budget import sittings_held_back
from studyapp.money.owed import debts
from studyapp.money.places import Opening, first_openings, open_sittings
from studyapp.recruiting.postings import find_postings
from studyapp.recruiting.reach import is_local, reach_fault
from studyapp.recruiting.sync import fetch
from studyapp.storage.ownership import refuse_a_copy
from studyapp.words import aligned, count

State = FrozenDesign.State


@dataclass(frozen=True)
class Launch:
    draft: Draft
    consent: str
    #: The changes to a published study's settings; None if the design is not yet frozen.
    adjustment: Adjustment | None
    postings: dict[str, hits.Posting]
    openings: list[Opening]
    balance: hits.Balance | None
    #: Why the consent text is not yet fit for the public.
    consent_fault: str | None = None
    #: How many sittings are held back before this launch, and after it.
    held_back_before: int = 0
    held_back: int = 0

    @property
    def places(self) -> int:
        return self.terms.sittings - self.held_back

    @property
    def opens_more(self) -> bool:
        return self.held_back < self.held_back_before

    @property
    def published(self) -> Published | None:
        return self.adjustment.after if self.adjustment else None

    @property
    def terms(self) -> Terms:
        return self.published.terms if self.published else self.draft.terms

    @property
    def state(self) -> str:
        return self.published.design.state if self.published else State.PUBLISHING

    @property
    def cost(self) -> int:
        if self.adjustment:
            return self.adjustment.cost()
        return self.terms.cost_with_pilots(self.held_back)


def prepare(study: Study, *, reopen: bool = False, places: int | None = None) -> Launch:
    """Work out what `publish` would do, refusing any change to a design that has opened.

    `places` is how many sittings should be open in all. Without it, every one is.
    """
    published = find_published()
    if published:
        refuse_a_copy(published.design)
    # A closed platform is named first, since no other fix would then help.
    if closure := platform_for(study.file.recruit).closure:
        raise StudyError(closure)
    if published:
        refuse_once_open(published, changed_skips(study.file.explain.skip))
    draft, consent = draft_design(study), consent_text(study)
    if published and (changed := changes(published.rules, draft)):
        refuse_once_open(published, changed)
        published = None
    total = (published or draft).terms.sittings
    places = total if places is None else places
    if not 0 < places <= total:
        raise StudyError(f"--places takes 1 to {total:,}, since the study has that many sittings.")
    if published and places < (opened := total - sittings_held_back()):
        if has_opened(published):
            raise StudyError(
                f"{opened:,} places have been opened, and --places counts those too. Give "
                f"{opened:,} or more. `secondguess close` stops recruiting."
            )
        published = None
    check_offer(draft.terms)
    draft = replace(draft, terms=draft.terms.with_quote())
    balance, fault = draft.terms.platform.balance(), consent_fault(written_consent(study))
    if published is None:
        openings = first_openings(draft.terms, places_by_list(draft, places))
        return Launch(draft, consent, None, {}, openings, balance, fault, total, total - places)

    ledger.store_quote(published, draft.terms.quote)
    postings = fetch(published).postings
    if published.design.state == State.CLOSED and not reopen:
        raise StudyError("This study is closed. To recruit again, add --reopen.")
    adjustment = replace(Adjustment.of(published, study.file), reopens=True)
    if adjustment.changes():
        ledger.quote_bonuses(adjustment.after, debts(adjustment.after))
    before = sittings_held_back()
    with transaction.atomic():
        # The adjustment keeps the figures that it works out here, as if the places were open.
        open_sittings(places)
        openings = adjustment.figures.openings
        transaction.set_rollback(True)
    return Launch(
        draft, consent, adjustment, postings, openings, balance, fault, before, total - places
    )


def places_by_list(draft: Draft, places: int) -> Counter[int | None]:
    held_back = draft.held_back(places)
    lists = (s.list_number for index, s in enumerate(draft.sittings) if index not in held_back)
    return Counter([*lists, *[None] * places])


def refuse_once_open(published: Published, changed: list[str]) -> None:
    if changed and has_opened(published):
        raise StudyError(
            f"The design was frozen at publish, but {'; '.join(changed)}. "
            "Put that back, or start a new study folder."
        )


def check_offer(terms: Terms) -> None:
    terms.platform.check(terms.offer("key", "FINISHED", "STOPPED"))


def has_opened(published: Published) -> bool:
    if published.design.state != State.PUBLISHING or Attempt.objects.exists():
        return True
    return any(posting.state != hits.PostingState.DRAFT for posting in find_postings(published))


def describe(launch: Launch) -> str:
    terms, recruit = launch.terms, launch.terms.rules.recruit
    where = f", through {recruit.endpoint_url}" if recruit.endpoint_url else ""
    rows = [("Platform", recruit.platform + where), *design_rows(terms, len(launch.draft.items))]
    rows += chat_rows(terms.protocol, terms.rules.chat_models, launch.draft.sittings)
    rows += money_rows(terms)
    shown = hits.money(launch.cost, terms.rules.pay.currency)
    if launch.held_back:
        part = f"{launch.places:,} of the {terms.sittings:,}; a later `publish` opens the rest"
        rows += [("Places", part), ("At most", f"{shown}, until then")]
    elif launch.opens_more and launch.published:
        rest = f"all {terms.sittings:,}, with the {launch.held_back_before:,} that were held back"
        rows += [("Places", rest), ("At most", shown)]
    elif launch.cost != terms.cost_with_pilots():
        rows.append(("At most", f"{shown}, with costs beyond the plan, such as spare places"))
    if terms.platform.pays:
        balance = launch.balance
        shown = hits.money(balance.amount, balance.currency) if balance else "not known"
        rows += [("Balance", shown), ("To open", places_to_open(launch))]
    if launch.published and launch.published.design.consent_id != consent_version(launch.consent):
        rows.append(("Consent", "consent.md has changed; people who start later will see this one"))
    return "\n".join([aligned(rows), *(launch.adjustment.describe() if launch.adjustment else [])])


def places_to_open(launch: Launch) -> str:
    terms, added = launch.terms, sum(opening.added for opening in launch.openings)
    text = count(added, "place")
    if new := sum(opening.posting is None for opening in launch.openings):
        text += f", in {count(new, *(f'new {name}' for name in terms.platform.posting_names))}"
    if added:
        text += f", for {hits.money(added * terms.reward_cost, terms.rules.pay.currency)} with fees"
    if again := sum(opening.offered for opening in launch.openings) - added:
        text += f"; and {count(again, 'free place')} on offer again"
    return text


def check_money(launch: Launch) -> None:
    """Refuse to publish in the wrong currency, over the budget, or beyond the balance."""
    terms, pay, balance = launch.terms, launch.terms.rules.pay, launch.balance
    if balance and balance.currency != pay.currency:
        raise StudyError(
            f"Your account pays in {balance.currency}, but [pay] currency is {pay.currency}. "
            "Change the currency and the amounts."
        )
    if launch.adjustment:
        launch.adjustment.check()
    offers_more = launch.state == State.PUBLISHING or launch.opens_more
    offers_more = offers_more or any(opening.offered for opening in launch.openings)
    if offers_more and (cost := launch.cost) > pay.budget:
        fix = (
            "Raise that" if launch.state != State.PUBLISHING else "Raise that, or shrink the study"
        )
        extras = "fees and piloting" if terms.cost_of_pilots else "fees"
        raise StudyError(
            f"The study costs {hits.money(cost, pay.currency)} with {extras}, which is over [pay] "
            f"budget of {hits.money(pay.budget, pay.currency)}. {fix}."
        )
    needed = sum(opening.unfunded for opening in launch.openings) * terms.sitting_cost.total
    if balance and needed > max(balance.amount, 0):
        raise StudyError(
            f"Opening these places needs {hits.money(needed, pay.currency)} with fees, but your "
            f"balance is {hits.money(balance.amount, pay.currency)}. Add funds first."
        )


def still_to_do(launch: Launch) -> list[str]:
    recruit = launch.terms.rules.recruit
    faults = [
        reach_fault(recruit, launch.terms.rules.chat_models),
        None if is_local(recruit.url) else launch.consent_fault,
    ]
    return [fault for fault in faults if fault]
