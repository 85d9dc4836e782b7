"""Which plan a file of answers is analysed under, and what else is known of its study."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from django.db import DatabaseError

from analysis import StudyFacts
from analysis.paper.contrasts import protocol_with
from protocols import Protocol, has_five_answers, load_protocol
from studyapp.design.analysis_plan import AnalysisPlan, read_plan
from studyapp.design.consent import consent_text
from studyapp.design.departures import analysis_changes
from studyapp.design.draft import draft_design
from studyapp.design.published import Published, find_published
from studyapp.design.registration import (
    QUESTIONS_KEY,
    RECORD,
    Design,
    Registration,
    binding,
    read_registrations,
)
from studyapp.design.rules import Rules
from studyapp.errors import StudyError
from studyapp.folder.study import load_study
from studyapp.jobs.explaining import replaced_texts
from studyapp.models import Item
from studyapp.recruiting.interim_looks import look_sentence
from studyapp.results.answer_files import AnswerFile
from studyapp.results.archived import archived_records, read_archived
from studyapp.results.facts import (
    as_sentence,
    planned_facts,
    preregistration,
    published_facts,
    shortfall,
    with_study_files,
)
from studyapp.results.materials import materials
from studyapp.results.registered_plan import held_to
from studyapp.results.rows import FIVE
from studyapp.sittings import leases

HELD = "The report makes the registered comparisons, and any declared later join Holm’s family."
PRIMARY_LOST = "The registered primary comparison cannot be made, so none is left uncorrected."
ONLY_ANALYSIS_COMPARED = (
    "The study’s files as they were run are not at hand, so only the comparisons were checked "
    "against the preregistration."
)


@dataclass
class Background:
    protocol: Protocol
    #: Whether the protocol's primary comparison was named for these answers in advance.
    declared: bool = True
    facts: StudyFacts = field(default_factory=StudyFacts)
    records: list[dict[str, Any]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    #: The study in this folder's database, if the answers ought to be its own.
    published: Published | None = None


def background_of(file: AnswerFile, here: Path, protocol_file: Path | None) -> Background:
    """Find a file's plan and facts. `here` is the command's folder, and need not hold a study."""
    here, beside, warnings = here.resolve(), file.path.resolve().parent, list[str]()
    if not protocol_file and (archived := read_archived(beside)) and archived.describes(file):
        records = archived_records(beside)
        return Background(archived.protocol, archived.declared, archived.facts, records)
    published = database_study(here, warnings)
    is_ours = bool(published and file.is_from_the_database)
    home = beside if not is_ours and (is_study(beside) or has_plan(beside)) else here
    published = published if home == here else None
    frozen = AnalysisPlan.of(published) if published else read_plan(home)
    others = at_hand(protocol_file, dict.fromkeys([home, beside]), [] if frozen else warnings)
    plan = chosen(file, frozen, [p for p in others if fits(file, p)], protocol_file, warnings)
    found = Background(plan.protocol, warnings=warnings)
    found.published = published if is_ours or beside == here else None
    if published and is_ours:
        add_published(found, published, here)
    elif published and not file.is_simulated:
        # Another study's people: this one's plan, pay and wording were not made for them.
        found.declared = plan is not frozen
        return found
    elif plan is frozen or (is_study(home) and not protocol_file):
        found.facts = StudyFacts(title=plan.title, design_hash=plan.design_hash)
        if is_study(home) and (file.is_simulated or plan is frozen or (home / RECORD).exists()):
            add_planned(found, file, home, None if file.is_simulated else plan.design_hash)
    if plan is frozen and (is_ours or not file.is_simulated):
        looks = [look_sentence(*look) for look in plan.interim_looks]
        found.facts = replace(found.facts, interim_looks=looks)
    hold_to_preregistration(found, read_registrations(home))
    return found


def has_plan(folder: Path) -> bool:
    return bool(read_plan(folder)) or (folder / RECORD).exists()


def hold_to_preregistration(found: Background, versions: list[Registration]) -> None:
    """Analyse as the binding version says, unless that is of another experiment's questions."""
    if not versions:
        return
    design, protocol = binding(versions).design, found.protocol
    if (stated := found.facts.preregistration) is None:
        questions = design.values.get(QUESTIONS_KEY, FIVE)
        if protocol.questions.keys().isdisjoint(questions):
            return
        changes = map(as_sentence, analysis_changes(design.analysis, protocol.analysis))
        stated = preregistration(versions, design, list(changes))
        stated = replace(stated, remarks=[*stated.remarks, ONLY_ANALYSIS_COMPARED])
    if stated.predates_answers and design.analysis != protocol.analysis:
        found.protocol = held_to(design.analysis, protocol)
        is_lost = design.analysis.primary and not found.protocol.analysis.primary
        remarks = [HELD, PRIMARY_LOST] if is_lost else [HELD]
        found.warnings.append(f"[analysis] differs from the preregistration. {' '.join(remarks)}")
        stated = replace(stated, remarks=[*remarks, *stated.remarks])
    looks = found.facts.interim_looks
    stated = replace(stated, departures=[*stated.departures, *looks])
    found.facts = replace(found.facts, preregistration=stated)


def is_study(folder: Path) -> bool:
    return (folder / "study.toml").is_file()


def database_study(here: Path, warnings: list[str]) -> Published | None:
    try:
        return find_published() if is_study(here) else None
    except (StudyError, DatabaseError) as error:
        warnings.append(f"the report lacks what only the database knows. {error}")
        return None


def at_hand(
    protocol_file: Path | None, folders: Iterable[Path], warnings: list[str]
) -> Iterator[AnalysisPlan]:
    """Yield the plans that are not frozen: `--protocol`, or else each folder's own."""
    if protocol_file:
        yield AnalysisPlan(load_protocol(protocol_file))
        return
    for folder in folders:
        try:
            if is_study(folder):
                rules = Rules.of(load_study(folder))
                yield AnalysisPlan(rules.protocol(), rules.study.title)
            elif (folder / "protocol.toml").is_file():
                yield AnalysisPlan(load_protocol(folder / "protocol.toml"))
        except ValueError as error:
            warnings.append(f"a plan could not be read, and is not used. {error}")


def fits(file: AnswerFile, plan: AnalysisPlan) -> bool:
    return has_five_answers(plan.protocol) or not file.is_annotations


def chosen(
    file: AnswerFile,
    frozen: AnalysisPlan | None,
    plans: list[AnalysisPlan],
    protocol_file: Path | None,
    warnings: list[str],
) -> AnalysisPlan:
    """Choose the frozen plan if the file answers it, else one at hand, else the five questions."""
    if protocol_file and not plans:
        raise StudyError(
            f"{file.path}: has no `question` and `answer` columns, so it is not the answers to "
            f"{protocol_file}. Make answers.csv from it with `secondguess import_results --map`."
        )
    other = plans[0] if plans else None
    if frozen and fits(file, frozen):
        # A rehearsal follows the study as it is now, and --protocol may be another experiment's.
        may_differ = protocol_file or file.is_simulated
        if not (other and may_differ and names(other.protocol) != names(frozen.protocol)):
            if other and other.protocol.analysis != frozen.protocol.analysis:
                warnings.append("[analysis] has changed since `publish`; the frozen one is used.")
            return frozen
    if other:
        return other
    asked = file.table["question"].str.lower() if "question" in file.table else None
    if asked is not None and not asked.isin(FIVE).all():
        raise StudyError(
            f"{file.path}: there is no plan.json, study.toml or protocol.toml beside it, or here, "
            "to say what was asked. Give --protocol FILE."
        )
    return AnalysisPlan(protocol_with(None))


def names(protocol: Protocol) -> list[set[str]]:
    phases = {phase.name for phase in protocol.phases if not phase.example}
    return [set(protocol.conditions), phases, set(protocol.questions)]


def add_published(found: Background, published: Published, folder: Path) -> None:
    found.records = list(Item.objects.order_by("pk").values_list("record", flat=True))
    found.facts = published_facts(published, found.records)
    try:
        study = load_study(folder)
        design = Design.published(published, found.records, study.file.study.hypothesis)
        planned = published.terms.sittings
        unfilled = shortfall(planned - leases.unfilled().count(), planned)
        found.facts = with_study_files(found.facts, study, design, unfilled)
        found.facts = replace(found.facts, replaced_texts=replaced_texts(study))
        found.facts = replace(found.facts, materials=materials(study, found.records))
    except ValueError as error:
        found.warnings.append(f"the report lacks some of the appendix's facts. {error}")


def add_planned(found: Background, file: AnswerFile, folder: Path, design_hash: str | None) -> None:
    """Add the facts in the study's files, unless they have changed since this `design_hash`."""
    try:
        study = load_study(folder)
        draft = draft_design(study)
        if design_hash and draft.hash != design_hash:
            raise StudyError("The study's files have changed since it was published.")
        records = [item.model_dump(mode="json") for item in draft.items]
        facts = planned_facts(draft.terms, consent_text(study), records)
        found.facts = replace(facts, replaced_texts=replaced_texts(study), design_hash=design_hash)
        found.facts = replace(found.facts, materials=materials(study, records))
        found.records = records
        filled = draft.terms.sittings
        if "sitting" in file.table:
            filled = file.filled_sittings(replaces_excluded=bool(study.file.exclusions.replace))
        unfilled = shortfall(filled, draft.terms.sittings)
        found.facts = with_study_files(found.facts, study, Design.drafted(draft), unfilled)
    except ValueError as error:
        found.warnings.append(f"the report lacks the texts and the appendix's facts. {error}")
