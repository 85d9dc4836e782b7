"""The tables of study.toml that lead to explanations."""

from pydantic import Field

from studyapp.folder.section import Section


class Dataset(Section):
    dev: str | None = None
    test: str | None = None
    labels: dict[str, str] = {}
    content_warning: str = Field("", description="Shown before anyone sees this dataset's texts.")


class Model(Section):
    checkpoints: dict[str, str] = {}


class Explain(Section):
    examples: int = Field(30, ge=1)
    methods: list[str] = ["loo", "ss"]
    max_tokens: int = 256
