"""A method's explanation in prose, as HTML."""

from markupsafe import Markup

from protocols.phrases import Phrase
from protocols.records import Record
from studyapp.languages import say
from studyapp.participant_pages.rich_text import METHODS, drawn

#: The stored prose has no words of ours, so the page says how to read it, in the study's language.
CAPTIONS = {
    "counterfactual": Phrase(
        "Without the words that are struck out, the program gives the label after the arrow."
    ),
    "similar": Phrase("These texts are like this one. Each has its right answer after the arrow."),
}


def prose_html(record: Record) -> Markup:
    """Draw the record's prose, with no link, and with its method's caption if that has one."""
    html = drawn(METHODS, record["prose"])
    if caption := CAPTIONS.get(record["method"]):
        return Markup('<p class="quiet" dir="auto">{}</p>').format(say(caption)) + html
    return html
