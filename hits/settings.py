"""What the platforms' settings have in common. Each platform's own are in its folder."""

from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, Field

from hits.platform import Platform


def web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("give a full address, such as https://study.example.org")
    return url


WebAddress = Annotated[str, AfterValidator(web_address)]


class Settings(BaseModel):
    """The keys of a study's [recruit] table that one platform reads."""

    def client(self) -> Platform:
        raise NotImplementedError

    def audience(self) -> list[str]:
        """Describe who could take part, in lines for a paper's appendix."""
        raise NotImplementedError

    @staticmethod
    def for_stand_in(url: str) -> dict[str, Any]:
        """Return the keys that send every call to the stand-ins at `url`, and that they accept."""
        return {"endpoint_url": url}


class ServiceSettings(Settings):
    endpoint_url: WebAddress | None = Field(
        None, description="The address of a stand-in's API. MTurk needs it."
    )
