"""The limits that the service enforced and botocore does not check."""

import re
from decimal import Decimal
from typing import Any
from xml.etree.ElementTree import ParseError

from defusedxml.ElementTree import fromstring

from hits.sandbox.wire import Rejection, is_allowed_url

SCHEMAS = "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas"
LENGTHS = {
    "Title": (1, 128),
    "Description": (1, 2000),
    "Keywords": (0, 1000),
    "RequesterAnnotation": (0, 255),
    "UniqueRequestToken": (1, 64),
    "QualificationRequirements": (0, 10),
    "IntegerValues": (0, 15),
    "LocaleValues": (0, 30),
}
RANGES = {
    "AssignmentDurationInSeconds": (30, 31_536_000),
    "LifetimeInSeconds": (30, 31_536_000),
    "AutoApprovalDelayInSeconds": (0, 2_592_000),
    "MaxAssignments": (1, 10**9),
    "NumberOfAdditionalAssignments": (1, 10**9),
    "MaxResults": (1, 100),
}
PATTERNS = {
    "Reward": r"[0-9]+\.?[0-9]{0,2}",
    "BonusAmount": r"[0-9]+\.?[0-9]{0,2}",
    "HITId": r"[A-Z0-9]{1,64}",
    "HITTypeId": r"[A-Z0-9]{1,64}",
    "AssignmentId": r"[A-Z0-9]{1,64}",
    "WorkerId": r"A[A-Z0-9]{1,63}",
    "Reason": r"(?s).*\S.*",
    "Comparator": r"(Less|Greater)Than(OrEqualTo)?|(Not)?EqualTo|Exists|DoesNotExist|(Not)?In",
    "ActionsGuarded": r"((Discover)?PreviewAnd)?Accept",
    "QualificationTypeId": (
        r"0{18}(71|40|L0|60)|2F1QJWKUDD8XADTFD2Q0G6UTO95ALH|2ARFPLSP75KLA8M8DH1HTEQVJT3SY6"
    ),
}


def invalid(message: str) -> Rejection:
    return Rejection(message, "ParameterValidationError")


def check(body: dict[str, Any]) -> None:
    for name, value in body.items():
        if name in LENGTHS and not LENGTHS[name][0] <= len(value) <= LENGTHS[name][1]:
            raise invalid("{} must have a length from {} to {}.".format(name, *LENGTHS[name]))
        if name in RANGES and not RANGES[name][0] <= value <= RANGES[name][1]:
            raise invalid("{} must be from {} to {}.".format(name, *RANGES[name]))
        if name in PATTERNS and not re.fullmatch(PATTERNS[name], value):
            raise invalid(f"The value {value!r} is not valid for {name}.")
    for requirement in body.get("QualificationRequirements", []):
        check(requirement)
        if "ActionsGuarded" in requirement and "RequiredToPreview" in requirement:
            raise invalid("ActionsGuarded cannot be used with RequiredToPreview.")
        if "LocaleValues" in requirement and "Than" in requirement["Comparator"]:
            raise invalid("A locale takes only the equality and set comparators.")


def cents(dollars: str) -> int:
    return int(Decimal(dollars) * 100)


def external_url(question: str) -> str:
    namespace = f"{{{SCHEMAS}/2006-07-14/ExternalQuestion.xsd}}"
    if len(question.encode()) > 65_535:
        raise invalid("Question must be at most 65535 bytes.")
    try:
        root = fromstring(question)
    except (ParseError, ValueError) as error:
        raise Rejection(f"The question is not valid XML: {error}", "XMLParseError") from error
    height = root.findtext(f"{namespace}FrameHeight", "").strip()
    if root.tag != f"{namespace}ExternalQuestion" or not height.isdecimal():
        raise Rejection("Expected an ExternalQuestion with a FrameHeight.", "XMLParseError")
    url = root.findtext(f"{namespace}ExternalURL", "").strip()
    if not is_allowed_url(url):
        raise invalid("ExternalURL must use HTTPS.")
    return url
