"""What the report's appendix says of a study."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from analysis import Preregistration, StudyFacts, Translation
from hits import money
from hits.registry import SETTINGS
from protocols.version import VERSION
from studyapp.design.consent import consent_version
from studyapp.design.departures import departures, design_changes
from studyapp.design.published import Published
from studyapp.design.registration import (
    Design,
    Registration,
    binding,
    read_registrations,
)
from studyapp.design.terms import Terms
from studyapp.folder.participant_settings import Ethics
from studyapp.folder.study import Study
from studyapp.jobs.explaining.replacements import skipped_texts
from studyapp.models import Attempt, Consent
from studyapp.results.exclusions import rule_sentences
from studyapp.results.progress import measured_hourly_pay

Records = Sequence[Mapping[str, Any]]


def planned_facts(terms: Terms, consent: str, records: Records) -> StudyFacts:
    rules, questions = terms.rules, terms.protocol.questions
    stand_in = ", on a local stand-in" if rules.recruit.endpoint_url else ""
    pay = money(terms.sitting_pay, rules.pay.currency)
    if bonus := terms.protocol.largest_bonus:
        pay += f", and up to {money(bonus, rules.pay.currency)} for right answers"
    return StudyFacts(
        title=rules.study.title,
        instructions=terms.protocol.instructions,
        questions={name: question.prompt for name, question in questions.items()},
        options={
            name: labels
            for name, q in questions.items()
            if (labels := q.labels or tuple(q.options.values()))
        },
        content_warning=" ".join(dict.fromkeys(rules.content_warnings.values())) or None,
        translation=translation(terms),
        platform=terms.platform.title + stand_in,
        recruitment=terms.description,
        filters=SETTINGS[rules.recruit.platform].audience(rules.recruit),
        pay_per_sitting=pay,
        pay_per_hour=f"{money(terms.hourly_pay, rules.pay.currency)} at the estimated time",
        consent=consent,
        consent_version=consent_version(consent),
        exclusion_rules=rule_sentences(rules),
        versions=versions(records),
        skipped_texts=len(skipped_texts(records)),
        prose_methods=rules.prose_methods,
    )


def translation(terms: Terms) -> Translation | None:
    protocol, rules = terms.protocol, terms.rules
    if not rules.study.language:
        return None
    wordings = {
        **{f"Condition {name}": [c.instructions] for name, c in protocol.conditions.items()},
        **{f"Phase {phase.name}": [phase.intro] for phase in protocol.phases},
        **{f"Question {name}": q.wordings for name, q in protocol.questions.items()},
        **{f"Warning for {name}": [text] for name, text in rules.content_warnings.items()},
    }
    texts = {}
    for name, wording in wordings.items():
        first, *options = read = [rules.say(text) for text in wording]
        if read != wording:
            texts[name] = f"{first} ({' / '.join(options)})" if options else first
    instructions = rules.say(protocol.instructions)
    return Translation(
        language=rules.study.language,
        instructions=None if instructions == protocol.instructions else instructions,
        texts=texts,
    )


def versions(records: Records) -> dict[str, str]:
    """Give the versions of the libraries that made the explanations, and of this program now."""
    found: dict[str, set[str]] = defaultdict(set)
    for record in records:
        for key in ("libraries", "versions"):
            libraries = record["provenance"].get(key)
            for name, number in libraries.items() if isinstance(libraries, dict) else ():
                found[name].add(str(number))
    found["secondguess"].add(VERSION)
    return {name: " and ".join(sorted(numbers)) for name, numbers in found.items()}


def published_facts(study: Published, records: Records) -> StudyFacts:
    agreed = Consent.objects.filter(attempt__isnull=False).distinct().order_by("version")
    consents = list(agreed) or [study.design.consent]
    facts = planned_facts(study.terms, consents[0].text, records)
    if len(consents) > 1:
        texts = "\n\n".join(f"**Version {c.version}**\n\n{c.text}" for c in consents)
        facts = replace(facts, consent=texts, consent_version=", ".join(c.pk for c in consents))
    if hourly := measured_hourly_pay(study):
        facts = replace(facts, pay_per_hour=f"{study.money(hourly)} at the median time")
    return replace(facts, design_hash=study.design.hash, flow=flow(study), **by_condition())


def with_study_files(
    facts: StudyFacts, study: Study, design: Design, unplanned: Sequence[str] = ()
) -> StudyFacts:
    """Add what is never frozen. `unplanned` are departures that only the answers show."""
    versions = read_registrations(study.folder)
    return replace(
        facts,
        ethics_review=ethics_review(study.file.ethics),
        preregistration=preregistration(versions, design, unplanned) if versions else None,
    )


def ethics_review(ethics: Ethics) -> str | None:
    parts = {"Board": ethics.board, "Number": ethics.approval, "Contact": ethics.contact}
    return "; ".join(f"{name}: {text}" for name, text in parts.items() if text) or None


def preregistration(
    registrations: Sequence[Registration], design: Design, unplanned: Sequence[str]
) -> Preregistration:
    plan = binding(registrations)
    changes = departures(plan.design, design)
    remarks = [
        f"Version {other.version} was written {other.when}."
        + (" The study is not held to it." if other.version > plan.version else "")
        for other in registrations
        if other is not plan
    ]
    if plan.design.hash != design.hash and not design_changes(plan.design, design):
        remarks.append("The two hashes differ only through an address or the platform’s project.")
    return Preregistration(
        written=f"Version {plan.version}, {plan.when}",
        hypothesis=plan.design.hypothesis or "",
        design_hash=plan.design.hash,
        departures=[*map(as_sentence, changes), *unplanned],
        remarks=remarks,
        predates_answers=not plan.people,
    )


def as_sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


def shortfall(filled: int, planned: int) -> list[str]:
    return [f"Only {filled:,} of the {planned:,} sittings were filled."] if filled < planned else []


def by_condition() -> dict[str, Any]:
    """Between people. Nobody sees their condition before consenting, so it starts from there."""
    begun = Attempt.objects.filter(consent__isnull=False).exclude(sitting__condition="")
    stages = {"started": begun, "finished": begun.filter(outcome=Attempt.Outcome.FINISHED)}
    return {
        stage: Counter(c for c, _ in set(found.values_list("sitting__condition", "participant")))
        for stage, found in stages.items()
    }


def flow(study: Published) -> dict[str, int]:
    attempts = list(Attempt.objects.all())
    stages = {
        "Were given a place": attempts,
        "Consented": [a for a in attempts if a.consent_id],
        "Answered a question": [a for a in attempts if a.steps_done],
        "Finished a sitting": [a for a in attempts if a.finished],
    }
    people = {stage: len({a.participant_id for a in found}) for stage, found in stages.items()}
    people["Were given a place"] += study.design.declined
    return people
