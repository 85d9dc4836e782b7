"""A script that fills a study's folder or database, with whichever version is on the path."""

import random
import sys
from datetime import timedelta
from pathlib import Path

import django

django.setup()

from django.db import transaction  # noqa: E402
from django.utils import timezone  # noqa: E402

from studyapp.dashboard.login import set_password  # noqa: E402
from studyapp.design.freeze import trials_in  # noqa: E402
from studyapp.design.published import require_published  # noqa: E402
from studyapp.folder.presets import write_preset  # noqa: E402
from studyapp.models import Answer, Attempt, Participant, Sitting, Trial  # noqa: E402

LABELS, POINTS = ["gloomy", "cheerful"], list("12345")
#: What a simulated person may answer to each question of the `decision` protocol.
CHOICES = {"first": LABELS, "final": LABELS, "sure": POINTS, "trust": POINTS}
CHOICES |= {"age": ["25", "40", "61"], "remarks": ["", "I read each text twice."]}


def preset(name: str) -> None:
    write_preset(Path(), name)


def explanations(texts: str, model: str, *methods: str) -> None:
    from explain import write_records
    from tests.studyapp.made_up import records

    write_records(Path("explanations.jsonl"), records(int(texts), models=[model], methods=methods))


def answers(password: str) -> None:
    """Store a simulated finisher for every sitting."""
    study, now, rng = require_published(), timezone.now(), random.Random(0)
    study.design.simulated = True
    study.design.save()
    set_password(password)
    asked = {phase.name: phase.asked for phase in study.protocol.phases}
    times = {"started_at": now - timedelta(minutes=9), "ended_at": now, "expires_at": now}
    ended = {"outcome": "finished", "items_done": study.terms.sitting_size, "seconds_per_item": 20}
    with transaction.atomic():
        for sitting in Sitting.objects.all():
            person = Participant.objects.create(worker=f"simulated{sitting.pk}")
            attempt = Attempt.objects.create(
                participant=person, sitting=sitting, consent=study.design.consent, **times, **ended
            )
            trials = Trial.objects.bulk_create(
                Trial(
                    attempt=attempt,
                    position=position,
                    phase=planned.phase,
                    condition=planned.condition,
                    item_id=planned.records[0] if planned.records else None,
                    seconds=20,
                    is_complete=True,
                )
                for position, planned in enumerate(trials_in(sitting.order))
            )
            Answer.objects.bulk_create(
                Answer(
                    trial=trial,
                    question=name,
                    value=rng.choice(CHOICES[name]),
                    seconds=round(rng.uniform(3, 15), 2),
                )
                for trial in trials
                for name in asked[trial.phase]
            )
        Sitting.objects.update(is_filled=True)


if __name__ == "__main__":
    job, *arguments = sys.argv[1:]
    {"preset": preset, "explanations": explanations, "answers": answers}[job](*arguments)
