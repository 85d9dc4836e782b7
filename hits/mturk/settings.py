"""The settings of recruiting on MTurk."""

from pydantic import Field

from hits.mturk.client import MTurk
from hits.platform import Platform
from hits.settings import ServiceSettings


class MTurkSettings(ServiceSettings):
    countries: list[str] = Field([], description="MTurk: two-letter codes. Empty allows all.")
    min_approval_rate: int = Field(95, ge=0, le=100, description="MTurk: least percent approved.")
    min_approved: int = Field(100, ge=0, description="MTurk: least HITs approved.")
    lifetime_days: int = Field(7, ge=1, le=365, description="MTurk: how long a HIT is offered.")

    def client(self) -> Platform:
        return MTurk(
            self.endpoint_url,
            countries=self.countries,
            min_approval_rate=self.min_approval_rate,
            min_approved=self.min_approved,
            lifetime_days=self.lifetime_days,
        )

    def audience(self) -> list[str]:
        return [
            f"At least {self.min_approval_rate}% and {self.min_approved} HITs approved",
            f"Countries: {', '.join(self.countries) or 'any'}",
        ]
