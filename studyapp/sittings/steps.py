"""The pages of an attempt, in order."""

from dataclasses import dataclass

from studyapp.design.terms import Terms
from studyapp.models import Attempt, Sitting

QUESTIONS = ("q1", "q2", "q3", "q4", "q5")
SECONDS = tuple(f"seconds_{question}" for question in QUESTIONS)


@dataclass(frozen=True)
class Step:
    #: consent, warning, instructions, practice, item or check.
    kind: str
    #: Names the step in its form, so that an old form cannot answer a later page.
    key: str
    question: str = ""
    #: An item's id, or the option that a check asks for.
    value: int = 0


def intro_pages(terms: Terms, dataset: str, *, consented: bool, instructed: bool) -> str:
    pages = [] if consented else ["consent"]
    if dataset in terms.rules.content_warnings:
        pages.append("warning")
    if not instructed:
        pages.append("instructions")
        if terms.practice:
            pages += [f"practice-{question}" for question in QUESTIONS]
    return " ".join(pages)


def sitting_steps(sitting: Sitting) -> list[Step]:
    steps: list[Step] = []
    for kind, value in sitting.order:
        for question in QUESTIONS if kind == "item" else [""]:
            steps.append(Step(kind, str(len(steps)), question, value))
    return steps


def current_step(attempt: Attempt) -> Step:
    if attempt.intro:
        page = attempt.intro.split()[0]
        kind, _, question = page.partition("-")
        return Step(kind, page, question)
    return sitting_steps(attempt.sitting)[attempt.steps_done]


def items_in(sitting: Sitting) -> int:
    return sum(kind == "item" for kind, _ in sitting.order)
