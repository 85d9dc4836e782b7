"""How final answers follow the model's, as shares of the trials in which each can happen."""

from collections.abc import Iterator

import pandas as pd

from analysis.answers.shares import shares_on
from analysis.inference.estimates import Sample


def reliance(final: pd.DataFrame, initial: pd.DataFrame | None) -> Iterator[tuple[str, Sample]]:
    follows, ends_right = final["said"].eq(final["predicted"]), final["said"].eq(final["gold"])
    model_right = final["predicted"].eq(final["gold"])

    def among(chosen: pd.Series, outcome: pd.Series) -> Sample:
        return Sample.of(outcome[chosen], final[chosen])

    yield "agreement", Sample.of(follows, final)
    yield "over_reliance", among(~model_right, follows)
    yield "under_reliance", among(model_right, ~follows)
    if initial is None:
        return
    first = final["trial"].map(initial.set_index("trial")["said"]).astype("str")
    given, began_right = first.notna(), first.eq(final["gold"])
    yield "switch", among(given & first.ne(final["predicted"]), follows)
    yield "rair", among(given & ~began_right & model_right, ends_right)
    yield "rsr", among(began_right & ~model_right, ends_right)


def weight_on_advice(final: pd.DataFrame, initial: pd.DataFrame) -> Sample:
    """Return how far each final share moved towards the advised label, as a part of the way."""
    first = final["trial"].map(initial.set_index("trial")["answer"])
    final, first = final[first.notna()], first.dropna()
    before, after = (shares_on(said, final["predicted"])[0] for said in (first, final["answer"]))
    has_room = before < 1
    moved = (after - before)[has_room] / (1 - before[has_room])
    return Sample.of(moved.clip(0, 1), final[has_room])
