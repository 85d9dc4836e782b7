"""Recruiting again after `close`, which shows the outcomes, makes that an interim look."""

from django.utils import timezone

from studyapp.design.published import Published
from studyapp.models import FrozenDesign, Participant
from studyapp.words import count


def people_seen(study: Published | None) -> int:
    """Count the people whose answers a closed study shows. It is 0 for any other study."""
    if study is None or study.design.state != FrozenDesign.State.CLOSED:
        return 0
    return Participant.objects.filter(attempts__steps_done__gt=0).distinct().count()


def reopening_warnings(study: Published | None) -> list[str]:
    warning = "closing showed the outcomes, so the report will list reopening as an interim look."
    return [warning] if people_seen(study) else []


def note_reopening(study: Published) -> None:
    """Record a look, unless nobody has answered since the last one."""
    people, looks = people_seen(study), study.design.interim_looks
    if people and not (looks and looks[-1]["people"] == people):
        looks.append({"day": f"{timezone.now():%Y-%m-%d}", "people": people})
        study.design.save(update_fields=["interim_looks"])


def look_sentence(day: str, people: int) -> str:
    return (
        f"There was an interim look: the study was closed after {count(people, 'person', 'people')}"
        f" had answered, when its outcomes could be read, and was reopened on {day}. The p-values "
        "do not allow for that."
    )
