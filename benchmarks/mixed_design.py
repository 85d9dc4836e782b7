"""Simulated answers to one mixed 2 × 2 design, in which every new kind of estimate is known."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from analysis.inference.power import PERSON, PERSON_BY_METHOD, SKEW, TEXT, TEXT_BY_METHOD
from benchmarks.simulation import intercept
from protocols import Protocol, protocol_from

LABELS = np.array(["negative", "positive"])
LABEL = {"type": "label", "key": "gold"}
STATEMENTS = {"relied": "I relied on it.", "wary": "I was wary.", "again": "I would use it again."}
ITEMS = 20
SPREAD = float(np.linalg.norm([PERSON, PERSON_BY_METHOD, TEXT, TEXT_BY_METHOD]))


def protocol(**analysis: Any) -> Protocol:
    """`reason` changes from trial to trial, and `forcing` between people."""
    advised = {"show": ["text", "prediction"], "ask": ["final", "sure"], "time_limit": 60}
    screens = [{"show": ["text"], "ask": ["first"]}, advised]
    questions = {
        "first": LABEL,
        "final": LABEL,
        "sure": {"type": "slider", "min": 0, "max": 100, "confidence_in": "final"},
        "trust": {"type": "grid", "ends": ["No", "Yes"], "rows": STATEMENTS, "reversed": ["wary"]},
        "age": {"type": "number", "describe": True, "optional": True},
    }
    return protocol_from(
        {
            "factors": {
                "reason": {"assign": "trial", "levels": {"none": {}, "given": {}}},
                "forcing": {"levels": {"none": {}, "wait": {}}},
            },
            "phases": [
                {"name": "main", "items": ITEMS, "screens": screens},
                {"name": "survey", "screens": [{"ask": ["trust", "age"]}]},
            ],
            "questions": {name: {"prompt": f"{name}?", **keys} for name, keys in questions.items()},
            "analysis": {"reliance": {"initial": "first", "final": "final"}, **analysis},
        }
    )


@dataclass(frozen=True)
class MixedDesign:
    """Each list of 20 texts goes to `raters` people a condition. The advice is wrong on half.

    `accuracy`, `seconds` and `trust` are true means: the first by `reason`, `forcing` and whether
    the advice is right; the second by `reason`; the third by `forcing`, in latent deviations.
    """

    texts: int = 40
    raters: int = 4
    accuracy: Any = (((0.55, 0.75), (0.6, 0.75)), ((0.5, 0.85), (0.7, 0.8)))
    seconds: tuple[float, float] = (10, 13)
    trust: tuple[float, float] = (0, 0.5)
    #: How many times as long people take at the second level of `forcing`.
    slowing: float = 1

    def trials(self, rng: np.random.Generator) -> pd.DataFrame:
        """A row for each trial, as numbers."""
        per_list = 4 * self.raters
        people = self.texts // ITEMS * per_list
        person, slot = np.indices((people, ITEMS)).reshape(2, -1)
        text, forcing = person // per_list * ITEMS + slot, person % 2
        reason, advice = (person // 2 + slot) % 2, slot // 2 % 2

        def effects() -> np.ndarray:
            own = rng.normal(0, PERSON, people)[person] + rng.normal(0, TEXT, self.texts)[text]
            own += rng.normal(0, PERSON_BY_METHOD, (people, 2))[person, reason]
            return own + rng.normal(0, TEXT_BY_METHOD, (self.texts, 2, 2))[text, reason, forcing]

        def standard() -> np.ndarray:
            return (effects() + rng.normal(0, 1.7, len(text))) / np.hypot(SPREAD, 1.7)

        means = np.vectorize(intercept)(self.accuracy, SPREAD)[reason, forcing, advice]
        table = {"person": person, "text": text, "reason": reason, "forcing": forcing}
        return pd.DataFrame(table).assign(
            advice=advice,
            first=1 * (intercept(0.6, SPREAD) + effects() + rng.logistic(size=len(text)) > 0),
            final=1 * (means + effects() + rng.logistic(size=len(text)) > 0),
            # Uniform from 50 to 100, and unrelated to being right, so that Brier's mean is known.
            sure=(50 + 50 * ndtr(standard())).round(),
            seconds=np.array(self.seconds)[reason]
            * self.slowing**forcing
            * np.exp(SKEW * standard() - SKEW**2 / 2),
        )

    def ratings(self, forcing: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Each person's points from 1 to 5 on each statement, before any is reversed."""
        opinion = rng.normal(np.array(self.trust)[forcing])
        latent = opinion[:, None] + rng.normal(0, 0.7, (len(forcing), len(STATEMENTS)))
        return 1 + np.digitize(latent, [-1.5, -0.5, 0.5, 1.5])

    def answers(self, rng: np.random.Generator) -> pd.DataFrame:
        """The same as answers.csv, with `factor:` columns and no `condition`."""
        t = self.trials(rng)
        gold = rng.integers(2, size=self.texts)[t["text"]]

        def label(is_right: pd.Series) -> np.ndarray:
            return LABELS[np.where(is_right, gold, 1 - gold)]

        main = pd.DataFrame(
            {
                "participant": "p" + t["person"].astype(str),
                "phase": "main",
                "text_id": "t" + t["text"].astype(str),
                "gold_label": LABELS[gold],
                "predicted_label": label(t["advice"]),
                "factor:reason": np.array(["none", "given"])[t["reason"]],
                "factor:forcing": np.array(["none", "wait"])[t["forcing"]],
                "seconds": t["seconds"].round(3),
                "timed_out": "false",
            }
        )
        said = {"first": label(t["first"]), "final": label(t["final"]), "sure": t["sure"]}
        once = main.drop_duplicates("participant")[["participant", "factor:forcing"]]
        points = self.ratings(t["forcing"][once.index].to_numpy(), rng)
        points[:, 1] = 6 - points[:, 1]
        survey = {f"trust.{name}": points[:, n] for n, name in enumerate(STATEMENTS)}
        survey["age"] = rng.integers(18, 70, len(once))
        parts = [main.assign(question=name, answer=given) for name, given in said.items()]
        parts += [once.assign(phase="survey", question=q, answer=a) for q, a in survey.items()]
        table = pd.concat([part.astype({"answer": str}) for part in parts], ignore_index=True)
        return table.assign(simulated=True)
