"""The settings of recruiting on Prolific."""

from decimal import Decimal
from typing import Any, Literal

from pydantic import Field

from hits.platform import Platform
from hits.prolific.client import Prolific
from hits.settings import ServiceSettings
from protocols.section import Section


class Range(Section):
    lower: int
    upper: int


def lists_ids(filter_id: str) -> bool:
    """Whether its choices are ids of people, groups or studies, as those of `custom_allowlist`."""
    return filter_id.endswith(("allowlist", "blocklist"))


class ProlificSettings(ServiceSettings):
    project: str | None = Field(None, description="Prolific: the project's id.")
    filters: dict[str, list[str] | Range] = Field(
        {}, description="Prolific: filter ids, each with a list of choices or `{lower, upper}`."
    )
    devices: list[Literal["desktop", "tablet", "mobile"]] = Field(
        [], description="Prolific: the devices allowed. Empty allows all."
    )
    fee_percent: Decimal = Field(
        Decimal("33.3"),
        ge=0,
        le=200,
        description="Prolific: your fee with any VAT, for `plan`'s estimate.",
    )

    def client(self) -> Platform:
        return Prolific(
            self.endpoint_url,
            project=self.project,
            filters=self.model_dump()["filters"],
            fee_percent=self.fee_percent,
            devices=self.devices,
        )

    def audience(self) -> list[str]:
        def choices(name: str, chosen: list[str] | Range) -> str:
            if isinstance(chosen, Range):
                return f"{chosen.lower} to {chosen.upper}"
            return f"{len(chosen):,} listed" if lists_ids(name) else ", ".join(chosen)

        filters = [f"{name}: {choices(name, chosen)}" for name, chosen in self.filters.items()]
        return [*filters, f"Devices: {', '.join(self.devices) or 'any'}"]

    @staticmethod
    def for_stand_in(url: str) -> dict[str, Any]:
        return {"endpoint_url": url, "project": None, "filters": {}}
