"""Advice on why a study is not filling and what to run, from the last reading of the platform."""

from collections import Counter

from studyapp.design.published import Published
from studyapp.models import Attempt, FrozenDesign, Posting
from studyapp.money.forecast import Forecast
from studyapp.money.places import Opening, publish_command
from studyapp.recruiting.invitations import invitations_advice
from studyapp.recruiting.postings import time_since
from studyapp.sittings.exclusion_rules import is_to_be_replaced
from studyapp.words import count

State = FrozenDesign.State
NOT_RECRUITING: dict[str, str] = {
    State.PUBLISHING: "Publishing did not finish.",
    State.PAUSED: "The study is paused.",
    State.CLOSED: "The study is closed, with sittings unfilled.",
}


def recruiting_advice(study: Published, figures: Forecast) -> list[str]:
    platform, design, notes = study.platform, study.design, []
    if design.arrival_fault_at:
        age = time_since(design.arrival_fault_at)
        notes.append(
            f"The server could not check an arrival {age} ago, and has let nobody in since: "
            f"{design.arrival_fault} If this lasts, check the server's own credentials."
        )
    is_offered = Posting.objects.filter(state=Posting.State.OPEN).exists()
    if is_offered and not study.is_recruiting:
        notes.append(
            f"The study is {design.state} here, but {platform.title} was still sending people, "
            "who are turned away. Run `secondguess sync`."
        )
    notes += replacements(study, figures)
    if figures.held_back:
        notes.append(
            f"{count(figures.held_back, 'place is', 'places are')} held back, and in none of the "
            f"money figures. `{publish_command(study, opens_the_rest=True)}` opens the rest."
        )
    if figures.unfilled:
        return notes + how_to_fill(study, figures, is_offered) + invitations_advice(study)
    if study.is_recruiting and platform.pays:
        every = "Every open place" if figures.held_back else "Every sitting"
        notes.append(f"{every} is filled. `secondguess close` stops the platform sending more.")
    return notes


def replacements(study: Published, figures: Forecast) -> list[str]:
    """Say what [exclusions] replace has done, and what stands in its way."""
    without_a_place = Attempt.objects.filter(unplanned_pay__gt=0).defer("feedback")
    excluded = sum(is_to_be_replaced(a, study.rules) and not a.withdrew for a in without_a_place)
    if not excluded:
        return []
    if not figures.unfilled:
        outcome = "Others have filled every such place."
    elif figures.if_filled > figures.budget:
        outcome = "The budget does not cover filling every place now."
    elif any(opening.added for opening in figures.openings):
        outcome = f"{study.platform.title} sends people for them only once it is given more places."
    else:
        outcome = f"In all, {count(figures.unfilled, 'open place is', 'open places are')} unfilled."
    return [
        f"[exclusions] replace reopened the place of {count(excluded, 'excluded sitting')}, whose "
        f"pay stands. {outcome}"
    ]


def how_to_fill(study: Published, figures: Forecast, is_offered: bool) -> list[str]:
    openings, cost, budget = figures.openings, figures.if_filled, figures.budget
    state = study.design.state
    causes = [NOT_RECRUITING[state]] if state in NOT_RECRUITING else idle_postings(study, openings)
    if (added := sum(opening.added for opening in openings)) and state != State.PUBLISHING:
        price = study.money(added * study.terms.reward_cost)
        every = "every open place" if figures.held_back else "every sitting"
        causes.append(f"Filling {every} needs {count(added, 'more place')}, for {price} with fees.")
    command = f"`{publish_command(study)}`"
    if cost <= budget:
        return [" ".join([*causes, f"To go on, run {command}."])] if causes else []
    causes.append(
        f"Filling every place would cost {study.money(cost)}, so the budget ends recruiting early. "
        f"To go on, raise [pay] budget to {study.money(cost)} and run {command}."
    )
    if is_offered and study.is_recruiting:
        causes.append(
            "Otherwise `secondguess sync` pauses the platform once the money is promised."
        )
    return [" ".join(causes)]


def idle_postings(study: Published, openings: list[Opening]) -> list[str]:
    states = Counter(opening.posting.state for opening in openings if opening.posting)
    platform = study.platform
    return [
        f"{platform.title} shows {count(number, *platform.posting_names)} as {state}."
        for state, number in states.items()
        if state not in (Posting.State.OPEN, Posting.State.FULL)
    ]
