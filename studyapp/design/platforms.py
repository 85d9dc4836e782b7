"""The one place that builds a platform's client."""

from functools import lru_cache

from hits import Link, MTurk, Platform, Prolific
from studyapp.folder.people_keys import Recruit


def platform_for(recruit: Recruit) -> Platform:
    return build(recruit.model_dump_json())


@lru_cache(maxsize=4)
def build(keys: str) -> Platform:
    recruit = Recruit.model_validate_json(keys)
    if recruit.platform == "mturk":
        return MTurk(
            recruit.endpoint_url,
            countries=recruit.countries,
            min_approval_rate=recruit.min_approval_rate,
            min_approved=recruit.min_approved,
            lifetime_days=recruit.lifetime_days,
        )
    if recruit.platform == "prolific":
        return Prolific(
            recruit.endpoint_url,
            project=recruit.project,
            filters=recruit.model_dump()["filters"],
            fee_percent=recruit.fee_percent,
            devices=recruit.devices,
        )
    return Link(recruit.return_url)


def unused_keys(recruit: Recruit) -> list[str]:
    """A warning for each key that is set, but that only another platform reads."""
    own = platform_for(recruit).own_keys
    others = {key for platform in (Link, MTurk, Prolific) for key in platform.own_keys} - set(own)
    return [
        f'[recruit] {key} has no effect with platform = "{recruit.platform}".'
        for key in sorted(others)
        if getattr(recruit, key) != getattr(Recruit(), key)
    ]
