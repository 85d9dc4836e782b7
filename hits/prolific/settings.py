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
        return [
            f"{name}: {f'{x.lower} to {x.upper}' if isinstance(x, Range) else ', '.join(x)}"
            for name, x in self.filters.items()
        ] + [f"Devices: {', '.join(self.devices) or 'any'}"]

    @staticmethod
    def for_stand_in(url: str) -> dict[str, Any]:
        return {"endpoint_url": url, "project": None, "filters": {}}
