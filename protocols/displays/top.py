"""The important words, highlighted in the text."""

from protocols.display import Display


class Top(Display):
    description = "top words, highlighted"
    draws_top_words = True
