"""What a study's `run` script on the host starts: for the laptop, the service or a timer."""

import os
import sys
from importlib import import_module
from pathlib import Path

import django

from studyapp.hosting.on_host import server


def main(job: str, *arguments: str) -> None:
    folder = Path(os.environ.get("SECONDGUESS_STUDY", "."))
    if job == "serve":
        return server.serve(folder, *arguments)
    os.environ["DJANGO_SETTINGS_MODULE"] = "studyapp.settings"
    django.setup()
    module = "answering" if job == "answer" else "chores"
    return getattr(import_module(f"{__package__}.{module}"), job)(folder, *arguments)


main(*sys.argv[1:])
