"""A conversation's system message, which tells the model only what the person's page shows."""

from functools import partial

from protocols.conversation import OPTIONS, Conversation
from protocols.records import WORD_KINDS, Record, Records, word_at
from studyapp.languages import say
from studyapp.participant_pages.blocks import Option
from studyapp.participant_pages.screens import ScreenView


def system_message(conversation: Conversation, view: ScreenView, records: Records) -> str:
    """Fill in `system` from the screen as it is before any reveal."""
    return conversation.system_message(partial(_value, view, records))


def _value(view: ScreenView, records: Records, field: str) -> str:
    if field == "text":
        return str(records[0]["text"])
    if field == OPTIONS:
        # Shuffled options have no letters on the page, so the model must not speak of any.
        options = view.options or [Option("", say(label)) for label in records[0]["labels"]]
        return "\n".join(f"{letter}. {text}" if letter else f"- {text}" for letter, text in options)
    if field in WORD_KINDS or (field == "explanation" and view.panels):
        return _of_methods(records, field)
    blocks = [block for block in view.blocks if block.fact == field]
    return "\n".join(f"{b.letter}. {b.value}" if b.letter else b.value for b in blocks)


def _of_methods(records: Records, field: str) -> str:
    def of_one(record: Record) -> str:
        if field == "explanation" and record.get("prose"):
            return str(record["prose"])
        indices = record[field if field in WORD_KINDS else "important"]
        return ", ".join(word_at(record, index) for index in sorted(indices))

    texts = [*map(of_one, records)]
    return texts[0] if len(texts) == 1 else f"A: {texts[0]}\nB: {texts[1]}"
