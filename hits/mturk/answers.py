"""MTurk's QuestionFormAnswers documents."""

from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring


def read_answers(xml: str | bytes) -> dict[str, str]:
    """Map each field of `xml`, an assignment's QuestionFormAnswers, to its value.

    Several values of one field are joined by "|". A damaged document raises ValueError.
    """
    try:
        root = fromstring(xml.strip(), forbid_dtd=True)
    except DefusedXmlException as error:
        raise ValueError("The XML declares a DTD, which MTurk's answers never do.") from error
    except (ParseError, LookupError) as error:
        raise ValueError(f"The answers are not well-formed XML: {error}.") from error
    if (name := _name(root.tag)) != "QuestionFormAnswers":
        raise ValueError(f"The XML holds <{name}>, not MTurk's <QuestionFormAnswers>.")
    values: dict[str, list[str]] = {}
    for number, answer in enumerate(root.iterfind("{*}Answer"), 1):
        field = answer.findtext("{*}QuestionIdentifier", "").strip()
        if not field:
            raise ValueError(f"<Answer> number {number} has no <QuestionIdentifier>.")
        values.setdefault(field, []).extend(
            (part.text or "").strip()
            for part in answer
            if _name(part.tag) in ("FreeText", "SelectionIdentifier", "OtherSelectionText")
        )
    return {field: "|".join(parts) for field, parts in values.items()}


def _name(tag: str) -> str:
    return tag.rpartition("}")[2]
