"""Building the client of the platform that a study's [recruit] table names."""

from functools import lru_cache

from hits import Platform
from hits.registry import SETTINGS, AllSettings
from studyapp.folder.participant_settings import Recruit


def platform_for(recruit: Recruit) -> Platform:
    return build(recruit.model_dump_json())


@lru_cache(maxsize=4)
def build(keys: str) -> Platform:
    recruit = Recruit.model_validate_json(keys)
    return SETTINGS[recruit.platform].client(recruit)


def unused_keys(recruit: Recruit) -> list[str]:
    """Return a warning for each key that is set, but that only another platform reads."""
    others = AllSettings.model_fields.keys() - SETTINGS[recruit.platform].model_fields.keys()
    return [
        f'[recruit] {key} has no effect with platform = "{recruit.platform}".'
        for key in sorted(others)
        if getattr(recruit, key) != getattr(Recruit(), key)
    ]
