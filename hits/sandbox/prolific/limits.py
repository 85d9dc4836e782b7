"""What Prolific asks of a study, and a sample of its filters."""

import math
import re
from typing import Any

from hits.sandbox.wire import Rejection, is_allowed_url

PROJECT, WORKSPACE = "5a0db0c5" + "0" * 15 + "1", "5a0db0c5" + "0" * 15 + "2"
REQUIRED = (
    "name",
    "description",
    "external_study_url",
    "prolific_id_option",
    "total_available_places",
    "estimated_completion_time",
    "reward",
    "completion_codes",
)
OTHER_MARKUP = re.compile(r"</?(?!(?:b|i|em|strong|s|u|h1|h2|ol|ul|li|p)>)\w[^<>]*>")
COUNTRIES = {"0": "United Kingdom", "1": "United States"}
FILTERS: dict[str, dict[str, Any]] = {
    "age": {"type": "range", "data_type": "integer", "min": 18, "max": 100},
    "approval_rate": {"type": "range", "data_type": "integer", "min": 0, "max": 100},
    "approval_numbers": {"type": "range", "data_type": "integer", "min": 0, "max": 100_000},
    "current-country-of-residence": {
        "type": "select",
        "data_type": "ChoiceID",
        "choices": COUNTRIES,
    },
    "fluent-languages": {"type": "select", "data_type": "ChoiceID", "choices": {"19": "English"}},
    "previous_studies_blocklist": {"type": "select", "data_type": "StudyID", "choices": {}},
    "participant_group_allowlist": {
        "type": "select",
        "data_type": "ParticipantGroupID",
        "choices": {},
    },
}


def demand(holds: object, field: str, message: str) -> None:
    if not holds:
        raise Rejection(message, code=field)


def checked_study(body: dict[str, Any]) -> dict[str, Any]:
    for name in REQUIRED:
        demand(body.get(name), name, "This field is required.")
    for name in ("reward", "total_available_places"):
        demand(body[name] >= 1 and body[name] % 1 == 0, name, "Give a positive whole number.")
    demand(is_allowed_url(body["external_study_url"]), "external_study_url", "Use https.")
    demand(body.get("project", PROJECT) == PROJECT, "project", "The project was not found.")
    demand(len(body.get("content_warnings", [])) <= 1, "content_warnings", "Choose only one.")
    minutes = body["estimated_completion_time"]
    least = 2 + 2 * minutes + 2 * math.sqrt(minutes)
    allowed = body.get("maximum_allowed_time", least)
    demand(allowed >= least, "maximum_allowed_time", f"Allow at least {least:.1f} minutes.")
    codes = [entry["code"] for entry in body["completion_codes"]]
    demand(len(set(codes)) == len(codes), "completion_codes", "Each code must be unique.")
    for entry in body["completion_codes"]:
        actions = {action["action"] for action in entry["actions"]}
        both = {"MANUALLY_REVIEW", "AUTOMATICALLY_APPROVE"} <= actions
        demand(not both, "completion_codes", "A code cannot both approve and await review.")
    for chosen in body.get("filters") or []:
        _check_filter(chosen)
    return body | {"description": OTHER_MARKUP.sub("", body["description"])}


def check_pay(fields: dict[str, Any], currency: str) -> None:
    floor = 600 if currency == "GBP" else 800
    is_enough = fields["reward"] * 60 >= floor * fields["estimated_completion_time"]
    demand(is_enough, "reward", f"The reward is below the minimum of {floor} cents an hour.")


def _check_filter(chosen: dict[str, Any]) -> None:
    name = chosen["filter_id"]
    demand(name in FILTERS, "filters", f"There is no filter {name}.")
    known = FILTERS[name]
    if known["type"] == "range":
        bounds = chosen["selected_range"].values()
        fits = bounds and all(type(b) is int and known["min"] <= b <= known["max"] for b in bounds)
    else:
        values = set(chosen["selected_values"])
        fits = values and (known["data_type"] != "ChoiceID" or values <= set(known["choices"]))
    demand(fits, "filters", f"The selection for {name} is not valid.")
