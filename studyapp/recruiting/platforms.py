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
