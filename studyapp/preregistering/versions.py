"""Adding a version of the preregistration. An earlier one is never changed."""

from pathlib import Path

from django.utils import timezone

from studyapp.design import analysis_plan
from studyapp.design.departures import departures
from studyapp.design.draft import Draft
from studyapp.design.freeze import changes
from studyapp.design.published import find_published
from studyapp.design.registration import (
    RECORD,
    Design,
    Registration,
    read_registrations,
    write_registrations,
)
from studyapp.errors import StudyError
from studyapp.folder.study import Study
from studyapp.models import FrozenDesign, Participant
from studyapp.preregistering.preregistration import preregistration_page
from studyapp.results.export import people_in
from studyapp.storage.files import replacing


def preregister(study: Study, draft: Draft, *, amend: bool) -> tuple[Registration, bool]:
    """Return the version that describes the study, and whether it is a new one."""
    if not (study.file.study.hypothesis or "").strip():
        raise StudyError(
            f'{study.toml}: a preregistration needs [study] hypothesis = "What you expect to '
            "find\". For the ethics board's document alone, add --ethics-only."
        )
    versions, design = read_registrations(study.folder), Design.drafted(draft)
    changed = departures(versions[-1].design, design) if versions else []
    if versions and not changed and (study.folder / versions[-1].document).exists():
        return versions[-1], False
    if versions and not amend:
        last = versions[-1]
        raise StudyError(
            f"This study was preregistered on {last.time}. Since then, "
            f"{'; '.join(changed) or f'{last.document} has gone from its folder'}. Put that back, "
            "or add --amend to write another version. For the ethics board's document alone, add "
            "--ethics-only."
        )
    new = Registration(
        version=len(versions) + 1,
        written=timezone.now().replace(microsecond=0),
        people=len(people_who_answered(study, draft)),
        design=design,
    )
    if (path := study.folder / new.document).exists():
        raise StudyError(f"{path} exists, but {RECORD} does not list it. Move it away first.")
    write_page(path, preregistration_page(study, draft, new, versions))
    write_registrations(study.folder, [*versions, new])
    return new, True


def people_who_answered(study: Study, draft: Draft) -> set[str]:
    """In the database or in a file. Simulated workers do not count."""
    published, plan = find_published(), study.folder / analysis_plan.NAME
    people = people_in(study.annotations) | people_in(study.folder / "answers.csv")
    if published is None:
        if plan.exists() and not people:
            raise StudyError(
                f"{plan} shows that this study was published, but its database is not here to say "
                "whether anyone has answered. Run this where the study is served. If that was "
                f"only a trial run, delete {plan.name}."
            )
        return people
    has_opened = published.design.state != FrozenDesign.State.PUBLISHING
    if has_opened and (changed := changes(published.rules, draft)):
        raise StudyError(
            f"The design was frozen at publish, but {'; '.join(changed)}. Put that back, so that "
            "the preregistration describes the study that is running."
        )
    answered = Participant.objects.filter(attempts__steps_done__gt=0)
    return people | set(answered.values_list("pseudonym", flat=True))


def write_page(path: Path, html: str) -> None:
    with replacing(path) as draft:
        draft.write_text(html, encoding="utf-8")
