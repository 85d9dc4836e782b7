"""How final answers follow the model's, as shares of the trials in which each can happen."""

from collections.abc import Iterator

import pandas as pd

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
