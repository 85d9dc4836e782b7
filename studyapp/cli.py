"""The `secondguess` command: choose the study folder, then hand over to Django."""

import argparse
import os
import sys
from io import TextIOWrapper
from pathlib import Path

from studyapp.errors import StudyError

COMMANDS = {
    "demo": "Run a whole study on the built-in sample, with simulated workers",
    "init": "Write a commented study folder",
    "peek": "Show how a table of texts is read",
    "plan": "Count items, people, cost, time and the smallest detectable effect",
    "train": "Fine-tune each base model on each dataset, into models/",
    "explain": "Calibrate, draw the examples and write explanations.jsonl",
    "diagnose": "Evaluate without people: calibration, deleting words, LMI, faithfulness",
    "translate": "Write a .po file in which to check or add the participants' language",
    "preview": "Write every item and every page, to read before launch",
    "sandbox": "Run the local MTurk and Prolific stand-ins",
    "rehearse": "Run the study on a throwaway database, with simulated workers",
    "preregister": "Write the preregistration, and the document for an ethics board",
    "serve": "Run the server that participants reach",
    "deploy": "Put the server on a host, with HTTPS, or bring the study home",
    "publish": "Freeze the design and open it on the platform",
    "password": "Set the password of the researcher's dashboard",
    "status": "Show progress and money",
    "sync": "Reconcile with the platform",
    "close": "Stop or pause recruiting",
    "pay": "Approve work and pay bonuses",
    "export": "Write answers.csv, and for the five questions annotations.csv",
    "import_results": "Read a platform's results file",
    "analyze": "Write the report",
    "archive": "Write a zip of the study and its answers that is safe to publish",
    "backup": "Write a consistent copy of the study",
    "restore": "Bring a backup back",
    "forget": "Erase one participant",
}


def overview() -> str:
    commands = "\n".join(f"  {name:<16}{summary}" for name, summary in COMMANDS.items())
    return (
        "usage: secondguess COMMAND [--study DIR] [options]\n\n"
        "Do people understand a text classifier better when they see its explanations?\n\n"
        f"commands, in working order:\n{commands}\n\n"
        "`secondguess COMMAND --help` describes one command."
    )


def main() -> None:
    # Windows writes a redirected stream in its legacy code page, which lacks most characters.
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = argparse.ArgumentParser(prog="secondguess", add_help=False, allow_abbrev=False)
    parser.add_argument("--study", default=os.environ.get("SECONDGUESS_STUDY", "."))
    known, arguments = parser.parse_known_args()
    if arguments in ([], ["-h"], ["--help"], ["help"]):
        print(overview())
        return
    if arguments == ["--version"]:
        from protocols.version import VERSION

        print(VERSION)
        return

    # Django's settings name the database, so the folder must be known before they load.
    os.environ["SECONDGUESS_STUDY"] = str(Path(known.study).resolve())
    os.environ["DJANGO_SETTINGS_MODULE"] = "studyapp.settings"
    from django.core.management import execute_from_command_line

    try:
        execute_from_command_line(["secondguess", *arguments])
    except StudyError as error:
        sys.exit(str(error))
    except ModuleNotFoundError as error:
        sys.exit(
            f"`secondguess {arguments[0]}` needs `{error.name}`, which is not installed. A "
            "server's small install leaves out what only models and Parquet files need. Run this "
            "where everything is installed, or add the rest from the checkout: "
            "pip install -c requirements.txt ."
        )
    except KeyboardInterrupt:
        print("\nInterrupted. Run the same command again to go on.", file=sys.stderr)
        sys.exit(130)
