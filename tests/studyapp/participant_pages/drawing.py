"""Screens drawn as whole pages, with no study behind them."""

from django.template import engines

from protocols import Screen
from studyapp.participant_pages.screens import screen_view
from tests.protocols.samples import everything, record

PROTOCOL = everything()
LONG_TEXT = record()["text"] + " It goes on for a while longer, and little else happens." * 20
PAGE = """{% extends "base.html" %}
{% from "participant_pages/screen_parts.html" import example, facts, questions %}
{% block assets %}
<link rel="stylesheet" href="/static/pages.css"><link rel="stylesheet" href="/static/screens.css">
{% endblock %}
{% block main %}
<form method="post" class="question" tabindex="-1">
<h1 class="place">Text 1 of 4</h1>
{% if worked %}{{ example(worked) }}{% else %}{{ facts(view) }}{{ questions(view) }}{% endif %}
<div class="actions"><button>Next</button></div>
</form>
<script src="/static/shortcuts.js"></script>
{% endblock %}"""
TEMPLATE = engines["jinja2"].from_string(PAGE)


def html(view=None, worked=None):
    return TEMPLATE.render({"title": "A study", "view": view, "worked": worked})


def records_for(condition, **fields):
    pair = [record(**fields), record(**fields) | {"method": "ss", "important": [5, 9]}]
    return pair if condition == "pair" else pair[:1]


def view_of(condition, show="", ask="", answers=None, fields=None, **options):
    screen = Screen(show=show.split(), ask=ask.split())
    records = records_for(condition, **fields or {})
    return screen_view(PROTOCOL, screen, condition, records, answers or {}, **options)
