"""model.R: the declared comparisons, as calls that fit them with lme4 on trials.csv."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from analysis.measuring.comparisons import Comparison
from analysis.measuring.effects import Cell
from analysis.measuring.planned import PlannedTest
from analysis.measuring.results import Results
from analysis.measuring.trials import Trials
from analysis.spreadsheet import escaped
from analysis.vocabulary import CONTROL

NAME = "model.R"
FUNCTIONS = Path(__file__).parent / "templates" / NAME
SIMULATED = 'cat("SIMULATED ANSWERS: not evidence about people.\\n")\n'
#: A cell's weight, measure, phase and question, and the cell itself.
Term = tuple[float, str, str, str, Cell]


def script(results: Results) -> str:
    calls = [call(comparison, results) for comparison in results.declared]
    nothing = 'cat("The protocol has no comparison to fit.\\n")\n'
    warning = [SIMULATED] if results.everything["simulated"].any() else []
    return "\n".join([*warning, FUNCTIONS.read_text("utf-8"), *(calls or [nothing])])


def call(comparison: Comparison, results: Results) -> str:
    test, trials = comparison.test, results.trials
    effect = f", effect of {':'.join(test.effect)}" if test.effect else ""
    of = f" of {test.question}" if test.question else ""
    name = f"{'Primary: ' if test.primary else ''}{test.measure}{of} in {test.phase}{effect}, "
    name += f"{test.first} minus {test.second}"
    terms = list(terms_of(test, results))
    if not comparison.samples or any(term[1:4] not in trials.columns for term in terms):
        why = "it is no mean over trials" if comparison.samples else "a cell has no answers"
        return f'cat("\\n", {literal(name)}, "\\n  not fitted: {why}\\n", sep = "")\n'
    is_binary = test.measure not in ("mean", "seconds", "turns", "preference") and all(
        np.isin(sample.totals, (0, 1)).all() for sample in comparison.samples
    )
    cells = ",\n".join(f"  {cell_call(term, trials)}" for term in terms)
    return f"compare({literal(name)}, binary = {str(is_binary).upper()},\n{cells})\n"


def terms_of(test: PlannedTest, results: Results) -> Iterator[Term]:
    protocol = results.protocol
    if test.between == "questions":
        for weight, question in ((1, test.first), (-1, test.second)):
            yield weight, "accuracy", test.phase, question, Cell("", weight)
    for name in test.pooled:
        # A condition's preference is that for its own first method.
        sign = 1 if protocol.condition(name).methods[0] == test.first else -1
        yield sign / len(test.pooled), *test.subject, Cell(name, sign)
    for cell in test.cells:
        if test.measure == "gain" and (gain := protocol.analysis.gain):
            yield cell.weight, "accuracy", gain.after, test.question, cell
            yield -cell.weight, "accuracy", gain.before, test.question, cell
        else:
            yield cell.weight, *test.subject, cell


def cell_call(term: Term, trials: Trials) -> str:
    weight, measure, phase_name, question, cell = term
    protocol = trials.protocol
    phase = protocol.phase(phase_name)
    rules = [["phase", phase_name]] if phase.has_text else []
    if cell.condition:
        whole = [c for c in protocol.conditions if protocol.name_in(phase, c) == cell.condition]
        rules.append(["condition", *dict.fromkeys([cell.condition, *whole])])
    elif not protocol.conditions and phase.has_text:
        # As in the report, random highlights are left out unless they are all there is.
        methods = [name for name in trials.table["condition"].unique() if name != CONTROL]
        rules += [["condition", *methods]] if methods else []
    for split, value in cell.values:
        own = trials.columns.get((split, phase_name, question))
        rules.append([own, str(int(value == "true"))] if own else [split, value])
    where = ", ".join(map(vector, rules))
    outcome = literal(str(escaped(trials.columns[measure, phase_name, question])))
    once = "" if phase.has_text else ", once = TRUE"
    return f"cell({weight:+.15g}, {outcome}, list({where}){once})"


def vector(texts: Iterable[str]) -> str:
    """Write texts as trials.csv holds them, where one that looks like a formula is escaped."""
    return f"c({', '.join(literal(str(escaped(text))) for text in texts)})"


def literal(text: str) -> str:
    """Write any text as an R string in ASCII, which R reads alike in every locale."""

    def character(c: str) -> str:
        return c if " " <= c <= "~" and c not in '"\\' else f"\\U{{{ord(c):x}}}"

    return f'"{"".join(map(character, text))}"'
