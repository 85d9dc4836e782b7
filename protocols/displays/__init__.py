"""One file for each display, named as `display` names it. See docs/architecture.md."""

from protocols.discovery import class_in_each_file
from protocols.display import Display

DISPLAYS = {name: display() for name, display in class_in_each_file(__name__, Display).items()}
DEFAULT_DISPLAY = "top"
