"""A question that is answered by choosing explanation A or B, and stored as that side's method."""

from collections.abc import Collection, Sequence

from protocols.phrases import Phrase
from protocols.question import Question, Say
from protocols.records import WORD_KINDS, Records
from protocols.simulated import Habits

SIDES = {"A": "A", "B": "B", "tie": Phrase("Neither")}


class Side(Question):
    measures = ("share", "preference")
    # The answer names a method.
    is_safe_while_blind = False
    is_safe_to_publish = True
    needs_text = True
    compares_methods = True

    def fault_on_screen(self, facts: Collection[str], methods: Sequence[str]) -> str | None:
        if len(methods) != 2:
            return 'needs a condition with two methods, such as explanation = ["loo", "ss"]'
        if not {"explanation", *WORD_KINDS} & set(facts):
            return 'needs A and B on its screen; show "explanation"'
        return None

    def offered(self, records: Records) -> dict[str, str]:
        return dict(SIDES)

    def read(self, values: Sequence[str], records: Records, decimal_mark: str = ".") -> str:
        side = super().read(values, records)
        return side if side == "tie" else records["AB".index(side)]["method"]

    def recalled(self, answer: str, records: Records) -> list[str]:
        sides = {record["method"]: side for side, record in zip("AB", records, strict=False)}
        return [SIDES[sides.get(answer, "tie")]]

    def simulate(self, records: Records, habits: Habits) -> list[str]:
        if habits.rng.random() < 0.2:
            return ["tie"]
        # Of the 80% who choose, so that A's share minus B's is the lean.
        return ["A" if habits.rng.random() < 0.5 + habits.lean / 1.6 else "B"]

    def share_values(self, methods: Sequence[str]) -> list[str]:
        return [*methods, "tie"]

    def codebook_values(self, say: Say) -> str:
        return "The name of the method chosen, or tie"
