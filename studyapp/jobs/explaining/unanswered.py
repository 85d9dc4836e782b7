"""What to say of a served model that answers with something other than a label."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from explain import Record
from explain.prompts import LEAST_LABEL_SHARE
from studyapp.errors import StudyError
from studyapp.folder.study import Study
from studyapp.jobs.explaining.run import REASONS, Reason
from studyapp.words import count

#: With no answer on so many texts, and no example yet, the rest of a table is not worth paying for.
ENOUGH_TEXTS = 20
ADVICE = (
    "have its `prompt` ask for the label alone, and switch off any thinking on its server. "
    "replies/ holds what it wrote: delete that if you change the server. Then run "
    "`secondguess explain --restart`."
)


def refuse_if_never_answered(study: Study, dataset: str, reasons: Sequence[Reason]) -> None:
    """Stop a run with no example yet, given why this command has replaced each text so far."""
    if len(reasons) >= ENOUGH_TEXTS and set(reasons) == {"no answer"}:
        raise StudyError(
            f"{study.toml}: {len(reasons):,} texts of {dataset} in a row were passed over for "
            f"{REASONS['no answer']}. To try more, run it again. If the model is at fault, {ADVICE}"
        )


def faint_label_warnings(records: Iterable[Record]) -> Iterator[str]:
    """Yield a warning for each served model whose labels were read from very unlikely tokens."""
    faint: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for record in records:
        made_by = record.provenance.get("model")
        if isinstance(made_by, dict) and made_by.get("label_share", 1) < LEAST_LABEL_SHARE:
            faint[record.model, record.dataset][record.text_id] = record.text
    for (model, dataset), texts in faint.items():
        text_id, text = next(iter(texts.items()))
        yield (
            f"on {count(len(texts), 'text')} of {dataset}, such as {text_id} ({text[:40]!r}), "
            f"{model} gave its labels under {LEAST_LABEL_SHARE:.0%} of the first token's "
            "probability. It was about to write something else, such as a refusal, so its label "
            "and confidence there say little. Have its `prompt` ask for the label alone, or skip "
            "those texts."
        )
