from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """A table of study.toml."""

    model_config = ConfigDict(extra="forbid", frozen=True)
