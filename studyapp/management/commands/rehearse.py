from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from studyapp.management.base import StudyCommand
from studyapp.rehearsal.throwaway import rehearse


def effect(text: str) -> tuple[str, float]:
    method, _, points = text.rpartition("=")
    return method, float(points)


class Command(StudyCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--platform",
            type=str.lower,
            choices=["link", "prolific", "mturk"],
            help="default: the study's own",
        )
        parser.add_argument(
            "--effect",
            type=effect,
            action="append",
            default=[],
            metavar="METHOD=POINTS",
            help="plant a gain in Q1 and Q3 accuracy, such as ss=15",
        )
        parser.add_argument("--seed", type=int, metavar="N", help="default: the study's")
        parser.add_argument("--out", type=Path, metavar="FILE", help="default: annotations.csv")

    def handle(self, *args: Any, **options: Any) -> None:
        out = options["out"] or self.study.annotations
        account = rehearse(
            self.study,
            out,
            platform=options["platform"],
            effects=dict(options["effect"]),
            seed=options["seed"],
        )
        self.stdout.write(f"{account}Wrote {out}. Every row is marked as simulated.")
