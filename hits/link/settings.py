"""The settings of recruiting by link."""

from typing import Any

from pydantic import Field

from hits.link.client import Link
from hits.platform import Platform
from hits.settings import Settings, WebAddress


class LinkSettings(Settings):
    open: bool = Field(
        True, description="Link: anyone may start. `false` gives single-use invitations."
    )
    return_url: WebAddress | None = Field(
        None, description="Link: where finishers go; `{participant}` and `{code}` are filled in."
    )

    def client(self) -> Platform:
        return Link(self.return_url)

    def audience(self) -> list[str]:
        return ["Anyone with the link" if self.open else "Invited people only"]

    @staticmethod
    def for_stand_in(url: str) -> dict[str, Any]:
        return {"endpoint_url": None}
