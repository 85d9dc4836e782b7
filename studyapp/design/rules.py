"""The parts of study.toml that `publish` freezes."""

from typing import Any, Self

from studyapp.folder import people_keys
from studyapp.folder.section import Section
from studyapp.folder.study import About, StudyFile


class Rules(Section):
    study: About
    design: people_keys.Design
    pay: people_keys.Pay
    recruit: people_keys.Recruit
    wording: people_keys.Wording
    exclusions: people_keys.Exclusions
    analysis: people_keys.Analysis
    content_warnings: dict[str, str]

    @classmethod
    def of(cls, file: StudyFile) -> Self:
        tables = {name: getattr(file, name) for name in cls.model_fields if hasattr(file, name)}
        warnings = {name: dataset.content_warning for name, dataset in file.datasets.items()}
        return cls(**tables, content_warnings={k: v for k, v in warnings.items() if v})

    def adjustable(self) -> set[tuple[str, str]]:
        """Keys that alter nothing that people are asked, and that no platform has a copy of."""
        keys = {("pay", "budget"), ("pay", "bonus"), ("recruit", "arrivals_per_minute")}
        if self.recruit.platform == "link":
            keys |= {("recruit", "url"), ("recruit", "return_url")}
        return keys

    def adjusted(self, newer: "Rules", *, except_bonus: bool = False) -> Self:
        """These rules, with the adjustable keys as `newer` has them."""
        values, new_values = self.model_dump(mode="json"), newer.model_dump(mode="json")
        for table, key in self.adjustable() - ({("pay", "bonus")} if except_bonus else set()):
            values[table][key] = new_values[table][key]
        return self.model_validate(values)

    def frozen_values(self) -> dict[str, Any]:
        adjustable = self.adjustable()
        return {
            f"[datasets.{key}] content_warning"
            if table == "content_warnings"
            else f"[{table}] {key}": value
            for table, values in self.model_dump(mode="json").items()
            for key, value in values.items()
            if (table, key) not in adjustable
        }
