"""Every platform, by the name that a study gives it."""

from typing import Literal

from hits.link.settings import LinkSettings
from hits.mturk.settings import MTurkSettings
from hits.prolific.settings import ProlificSettings
from hits.settings import Settings

PlatformName = Literal["link", "prolific", "mturk"]
SETTINGS: dict[str, type[Settings]] = {
    "link": LinkSettings,
    "prolific": ProlificSettings,
    "mturk": MTurkSettings,
}


class AllSettings(MTurkSettings, ProlificSettings, LinkSettings):
    """Every platform's keys in one table. Call a method through `SETTINGS[name]`."""
