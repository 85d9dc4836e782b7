"""A question as its form draws it, and an earlier answer as the person gave it."""

from collections.abc import Sequence
from dataclasses import dataclass

from protocols import Question
from protocols.answers import shown_order
from protocols.numerals import Numeral
from protocols.phrases import Phrase, Verbatim
from protocols.question import Parts
from protocols.records import Records
from studyapp.languages import current, say
from studyapp.participant_pages.chat_views import NO_TURNS, ChatView
from studyapp.participant_pages.passages import Piece, unmarked


@dataclass(frozen=True)
class QuestionView:
    """What a question type's template is given, as `question`."""

    name: str
    #: Its name in the form.
    field: str
    #: The protocol's own table, whose texts are not yet translated.
    declared: Question
    prompt: str
    #: From each option's value, or each row's name, to its wording, in the order shown.
    options: dict[str, str]
    #: What a refused form held.
    parts: Parts
    error: str = ""
    #: Where people mark words: what lies before each word, and after the last.
    gaps: Sequence[list[Piece]] = ()
    #: Whether the page opens with the focus on it.
    takes_focus: bool = False
    #: For a comprehension check that awaits its second try, and the wording of its first if known.
    is_second_try: bool = False
    first_try: str = ""
    #: For a conversation, its turns so far.
    chat: ChatView = NO_TURNS

    @property
    def typed(self) -> Sequence[str]:
        """What a refused form held in the question's own field."""
        return self.parts.get("", ())

    @property
    def has_own_options(self) -> bool:
        """Whether the options are those of the item, and so are never translated."""
        return any(isinstance(wording, Verbatim) for wording in self.options.values())

    @property
    def has_letters(self) -> bool:
        """Whether each option stands beside its letter, by which a text may refer to it."""
        are_letters = all(len(value) == 1 and value.isalpha() for value in self.options)
        return self.has_own_options and are_letters and not self.declared.shuffle


def question_view(
    name: str,
    question: Question,
    records: Records,
    *,
    field: str,
    parts: Parts,
    error: str,
    order_seed: str = "",
) -> QuestionView:
    """Gather what a question's template needs. One `order_seed` always gives the same shuffle."""
    wordings, order = question.listed(records), shown_order(question, records, order_seed)
    options = {value: _worded(question, wordings[value]) for value in order}
    gaps = _gaps(records) if question.marks_words else ()
    return QuestionView(
        name, field, question, say(question.prompt), options, parts, say(error), gaps
    )


def as_given(question: Question, answer: str, records: Records) -> str:
    """Return a stored answer in the words of its form, which never name a method."""
    if not answer:
        return say("No answer")
    return " · ".join(_worded(question, text) for text in question.recalled(answer, records))


def _worded(question: Question, text: str) -> str:
    """Translate `text`, unless it is the person's own or a word of the dataset."""
    if isinstance(text, Numeral):
        return current().notation.number(text)
    is_quoted = question.is_free_text or question.marks_words or isinstance(text, Verbatim)
    return text if is_quoted and not isinstance(text, Phrase) else say(text)


def _gaps(records: Records) -> list[list[Piece]]:
    text = records[0]["text"]
    edges = [0, *(edge for span in records[0]["spans"] for edge in span), len(text)]
    return [
        unmarked(records[0], start, end) for start, end in zip(edges[::2], edges[1::2], strict=True)
    ]
