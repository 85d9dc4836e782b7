"""One file for each type of question, named as `type` names it. See docs/architecture.md."""

from protocols.discovery import class_in_each_file
from protocols.question import TYPES, Question

__all__ = ["TYPES"]

for _name, _kind in class_in_each_file(__name__, Question).items():
    _kind.macro = _name
    TYPES[_name] = _kind
