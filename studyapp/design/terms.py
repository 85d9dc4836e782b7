"""What follows from the rules: the pay, time and cost of a sitting, and the offer made."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from hits import Cost, Offer, Platform
from hits.amounts import percent_of
from hits.platform import RETURN_REASON
from protocols import Protocol, has_five_answers
from protocols.phrases import Phrase
from protocols.workload import each_phase_once, sitting_seconds
from studyapp.design.platforms import platform_for
from studyapp.design.rules import Rules
from studyapp.folder.participant_settings import Recruit

SECONDS_TO_READ_INTRO = 60
SECONDS_PER_CHECK = SECONDS_PER_QUESTION = 10
ANY_STUDY = Phrase("Read short texts, and answer questions about them.")


class Quote(NamedTuple):
    """The fees, tax included, that the platform has quoted for this account, in cents."""

    reward_fee: int
    #: The fee on 10,000 cents, from which we estimate that on a bonus that has not been quoted.
    fee_on_10_000: int
    #: Each quoted bonus with its fee. Fee and tax are rounded separately, so no single rate fits.
    bonus_fees: tuple[tuple[int, int], ...] = ()

    def with_bonus_fees(self, fees: Iterable[tuple[int, int]]) -> "Quote":
        return self._replace(bonus_fees=tuple((dict(self.bonus_fees) | dict(fees)).items()))


@dataclass(frozen=True)
class Terms:
    rules: Rules
    lists: int
    #: The trials with a text in the longest sitting. All sittings pay for this many, since a
    #: platform takes only one reward.
    sitting_size: int
    #: None where the platform's fees are a fixed formula, or it has not been asked yet.
    quote: Quote | None = None

    def with_quote(self) -> "Terms":
        """Ask the platform for its fees, and return these terms with its quote, if it gives one."""
        if (fee := self.platform.quoted_fee(self.reward)) is None:
            return self
        quote = Quote(fee, self.platform.quoted_fee(10_000) or 0)
        return replace(self, quote=quote).with_bonuses_quoted(())

    def with_bonuses_quoted(self, amounts: Iterable[int]) -> "Terms":
        """Return these terms with a quoted fee for each of `amounts` and for the largest bonus."""
        if self.quote is None:
            return self
        new = sorted({*amounts, self.largest_bonus} - {0, *self.quoted_bonus_fees})
        fees = [(amount, self.platform.quoted_fee(amount) or 0) for amount in new]
        return replace(self, quote=self.quote.with_bonus_fees(fees))

    @cached_property
    def quoted_bonus_fees(self) -> dict[int, int]:
        return dict(self.quote.bonus_fees) if self.quote else {}

    @cached_property
    def platform(self) -> Platform:
        return platform_for(self.rules.recruit)

    @cached_property
    def protocol(self) -> Protocol:
        chosen = self.rules.design.practice
        return self.rules.protocol(practice=self.sitting_size > 1 if chosen is None else chosen)

    @cached_property
    def known_instructions(self) -> dict[object, Any]:
        """Where `instructions_for` keeps its results, which every page shows again."""
        return {}

    @cached_property
    def has_annotations(self) -> bool:
        """Whether the protocol asks the five questions, so that annotations.csv can be written."""
        return has_five_answers(self.protocol)

    @property
    def sittings_per_list(self) -> int:
        return self.rules.design.raters * (len(self.protocol.conditions) or 1)

    @property
    def sittings(self) -> int:
        return self.lists * self.sittings_per_list

    @property
    def places_per_posting(self) -> int:
        return self.sittings_per_list if self.platform.posts_each_list else self.sittings

    @property
    def sittings_per_person(self) -> int | None:
        """How many sittings one person may take, or None for no limit."""
        platform = self.platform
        only_once = self.by_invitation or (platform.pays and not platform.posts_each_list)
        return self.rules.design.sittings_per_person or (
            1 if only_once or self.rules.protocol_file else None
        )

    @property
    def by_invitation(self) -> bool:
        return not self.platform.pays and not self.rules.recruit.open

    @cached_property
    def minutes(self) -> int:
        """The advertised length of a sitting, in whole minutes."""
        design = self.rules.design
        # People who take many one-item sittings read the introduction only once.
        has_intro = self.sitting_size > 1 or self.sittings_per_person == 1
        timed = sitting_seconds if self.rules.times_longest_path else each_phase_once
        seconds = timed(
            self.protocol,
            per_trial=design.seconds_per_item,
            per_question=SECONDS_PER_QUESTION,
            texts=self.sitting_size,
            has_intro=has_intro,
        )
        seconds += design.attention_checks * SECONDS_PER_CHECK
        return math.ceil((seconds + (SECONDS_TO_READ_INTRO if has_intro else 0)) / 60)

    @property
    def lease(self) -> timedelta:
        return timedelta(minutes=self.rules.design.lease_minutes or max(30, 3 * self.minutes))

    @property
    def reward(self) -> int:
        return self.rules.pay.per_sitting or self.rules.pay.per_item * self.sitting_size

    @property
    def sitting_pay(self) -> int:
        return self.reward + self.rules.pay.bonus

    @property
    def hourly_pay(self) -> int:
        return self.sitting_pay * 60 // self.minutes

    @property
    def reward_fee(self) -> int:
        return self.reward_fee_among(self.places_per_posting)

    def reward_fee_among(self, places: int) -> int:
        """Return the fee on a reward in a posting of so many places. A small HIT's is lower."""
        if self.quote:
            return self.quote.reward_fee
        return math.ceil(self.platform.cost(self.reward, places).fees / places)

    @property
    def reward_cost(self) -> int:
        return self.reward + self.reward_fee

    def bonus_cost(self, amount: int) -> int:
        return amount + self.bonus_fee(amount)

    def bonus_fee(self, amount: int) -> int:
        """Return the platform's own figure where it has given one, and otherwise an estimate."""
        if amount in self.quoted_bonus_fees:
            return self.quoted_bonus_fees[amount]
        if self.quote:
            return percent_of(amount, Decimal(self.quote.fee_on_10_000) / 100)
        return self.platform.bonus_cost(amount).fees if amount else 0

    @cached_property
    def largest_bonuses(self) -> Mapping[str, int]:
        """By group, the most that right answers can earn."""
        return self.protocol.largest_bonuses

    @cached_property
    def largest_bonus(self) -> int:
        """The most that a finisher can earn above the reward."""
        return self.rules.pay.bonus + self.protocol.largest_bonus

    @property
    def sitting_cost(self) -> Cost:
        """The pay and fees of one finished sitting that earns the largest bonus."""
        bonus = self.largest_bonus
        return Cost(self.reward + bonus, self.reward_fee + self.bonus_fee(bonus))

    @property
    def cost(self) -> Cost:
        one_sitting = self.sitting_cost
        return Cost(one_sitting.pay * self.sittings, one_sitting.fees * self.sittings)

    @property
    def cost_of_pilots(self) -> int:
        return sum(pilot.cost for pilot in self.rules.pilots)

    def cost_with_pilots(self, held_back: int = 0) -> int:
        """Return what the plan takes from the budget, without the sittings that are held back."""
        return self.cost_of_pilots + self.sitting_cost.total * (self.sittings - held_back)

    def at_measured_pace(self) -> "Terms":
        """Return these terms with the latest pilot's time for an item in place of the estimate."""
        times = [pilot.seconds_per_item for pilot in self.rules.pilots if pilot.seconds_per_item]
        if not times:
            return self
        design = self.rules.design.model_copy(update={"seconds_per_item": math.ceil(times[-1])})
        return replace(self, rules=self.rules.model_copy(update={"design": design}))

    @property
    def pilots_postings(self) -> tuple[str, ...]:
        """The ids of the pilots' postings that this study's platform knows."""
        recruit = self.rules.recruit
        return tuple(
            posting
            for pilot in self.rules.pilots
            if (pilot.platform, pilot.endpoint_url) == (recruit.platform, recruit.endpoint_url)
            for posting in pilot.postings
        )

    @property
    def description(self) -> str:
        chosen = self.rules.recruit.description
        # The default description promises highlights and five questions, so others cannot use it.
        return chosen if self.has_annotations or chosen != Recruit().description else ANY_STUDY

    def offer(self, key: str, completion_code: str, stop_code: str) -> Offer:
        say = self.rules.say
        return Offer(
            study_key=key,
            title=say(self.rules.study.title),
            description=say(self.description),
            entry_url=f"{self.rules.recruit.url}/start/",
            reward=self.reward,
            currency=self.rules.pay.currency,
            minutes=self.minutes,
            lease_minutes=math.ceil(self.lease / timedelta(minutes=1)),
            completion_code=completion_code,
            stop_code=stop_code,
            content_warning=" ".join(dict.fromkeys(map(say, self.rules.content_warnings.values()))),
            sittings_per_person=self.sittings_per_person,
            return_reason=say(RETURN_REASON),
            earlier_postings=self.pilots_postings,
        )
