"""The important words as a list, without the text."""

from protocols.display import Display


class Words(Display):
    description = "top words, without the text"
    draws_top_words = True
    hides_text = True
