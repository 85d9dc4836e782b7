"""Checks a stand-in's request log against Prolific's own API description.

from tests.hits import openapi
assert openapi.problems(sandbox.requests, outside_data) == []
"""

import re
from functools import cache

import yaml
from jsonschema import Draft202012Validator, validators


def _properties(validator, properties, instance, schema):
    """Stricter than the file: a field that it does not list is a mistake."""
    yield from Draft202012Validator.VALIDATORS["properties"](
        validator, properties, instance, schema
    )
    if properties:
        closed = Draft202012Validator.VALIDATORS["additionalProperties"]
        yield from closed(validator, False, instance, schema)


# The file's `oneOf: [integer, number]` would refuse every integer, its own examples included.
Lenient = validators.extend(
    Draft202012Validator, {"oneOf": Draft202012Validator.VALIDATORS["anyOf"]}
)
Strict = validators.extend(Lenient, {"properties": _properties})


@cache
def description(outside_data):
    text = (outside_data / "reference" / "prolific-openapi.yml").read_text(encoding="utf-8")
    return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def problems(requests, outside_data):
    """Every way in which the Prolific requests, or the stand-in's replies, break the file."""
    requests = [request for request in requests if request.service == "prolific"]
    if not requests:
        return ["the log holds no Prolific request"]
    return [
        f"{request.method} {request.path}: {problem}"
        for request in requests
        for problem in _problems(request, description(outside_data))
    ]


def _problems(request, api):
    def errors(kind, schema, value):
        whole = {"components": api["components"], **schema}
        return [error.message for error in kind(whole).iter_errors(value)]

    operation = _route(request.path, api).get(request.method.lower())
    if operation is None:
        yield "no such operation"
        return
    given = {"query": request.query, "header": request.headers}
    parameters = [p for p in operation.get("parameters", []) if p["in"] in given]
    for name in request.query.keys() - {p["name"] for p in parameters}:
        yield f"unknown parameter {name}"
    for parameter in parameters:
        name, schema = parameter["name"], parameter["schema"]
        value = given[parameter["in"]].get(name.lower())
        if value is not None:
            is_integer = schema.get("type") == "integer" and value.isdecimal()
            yield from errors(Strict, schema, int(value) if is_integer else value)
        elif parameter.get("required"):
            yield f"missing parameter {name}"
    if schema := _schema(operation.get("requestBody")):
        if request.headers.get("content-type") != "application/json":
            yield "the body is not declared as JSON"
        yield from errors(Strict, schema, request.body)
    elif request.body is not None:
        yield "unexpected body"
    if request.status and request.status < 300:
        if schema := _schema(operation["responses"].get(str(request.status))):
            yield from (f"reply: {error}" for error in errors(Lenient, schema, request.reply))
        else:
            yield f"reply: unlisted status {request.status}"


def _route(path, api):
    if path in api["paths"]:
        return api["paths"][path]
    matching = (t for t in api["paths"] if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", t), path))
    return api["paths"].get(next(matching, None), {})


def _schema(part):
    return part and part["content"]["application/json"]["schema"]
