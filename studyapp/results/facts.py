"""What the report's appendix says of a study."""

from dataclasses import replace
from importlib.metadata import version
from typing import Any

from analysis import StudyFacts
from hits import money
from studyapp.design.consent import consent_version
from studyapp.design.published import Published
from studyapp.design.terms import Terms
from studyapp.folder.people_keys import Range, Recruit
from studyapp.models import Attempt, Consent
from studyapp.results.exclusions import reasons, rule_sentences
from studyapp.results.progress import measured_hourly_pay
from studyapp.sittings.steps import QUESTIONS

PLATFORMS = {"link": "a link", "prolific": "Prolific", "mturk": "Amazon Mechanical Turk"}


def planned_facts(terms: Terms, consent: str, provenance: dict[str, Any]) -> StudyFacts:
    rules = terms.rules
    libraries = provenance.get("versions")
    stand_in = ", on a local stand-in" if rules.recruit.endpoint_url else ""
    return StudyFacts(
        title=rules.study.title,
        instructions=rules.wording.instructions,
        questions={q: getattr(rules.wording, q) for q in QUESTIONS},
        options={q: getattr(rules.wording, f"{q}_options") for q in QUESTIONS[1:]},
        content_warning=" ".join(dict.fromkeys(rules.content_warnings.values())) or None,
        platform=PLATFORMS[rules.recruit.platform] + stand_in,
        recruitment=rules.recruit.description,
        filters=filters(rules.recruit),
        pay_per_sitting=money(terms.sitting_pay, rules.pay.currency),
        pay_per_hour=f"{money(terms.hourly_pay, rules.pay.currency)} at the estimated time",
        consent=consent,
        consent_version=consent_version(consent),
        exclusion_rules=rule_sentences(rules),
        versions={"secondguess": version("secondguess")}
        | (libraries if isinstance(libraries, dict) else {}),
    )


def published_facts(study: Published, provenance: dict[str, Any]) -> StudyFacts:
    agreed = Consent.objects.filter(attempt__isnull=False).distinct().order_by("version")
    consents = list(agreed) or [study.design.consent]
    facts = planned_facts(study.terms, consents[0].text, provenance)
    if len(consents) > 1:
        texts = "\n\n".join(f"**Version {c.version}**\n\n{c.text}" for c in consents)
        facts = replace(facts, consent=texts, consent_version=", ".join(c.pk for c in consents))
    if hourly := measured_hourly_pay(study):
        facts = replace(facts, pay_per_hour=f"{study.money(hourly)} at the median time")
    return replace(facts, design_hash=study.design.hash, flow=flow(study))


def flow(study: Published) -> dict[str, int]:
    attempts = list(Attempt.objects.all())
    stages = {
        "Were given a place": attempts,
        "Consented": [a for a in attempts if a.consent_id],
        "Answered a question": [a for a in attempts if a.steps_done],
        "Finished a sitting": [a for a in attempts if a.finished],
        "Are in the analysis": [a for a in attempts if not reasons(a, study.rules)],
    }
    people = {stage: len({a.participant_id for a in found}) for stage, found in stages.items()}
    people["Were given a place"] += study.design.declined
    return people


def filters(recruit: Recruit) -> list[str]:
    if recruit.platform == "link":
        return ["Anyone with the link" if recruit.open else "Invited people only"]
    if recruit.platform == "mturk":
        return [
            f"At least {recruit.min_approval_rate}% and {recruit.min_approved} HITs approved",
            f"Countries: {', '.join(recruit.countries) or 'any'}",
        ]
    return [
        f"{name}: {f'{x.lower} to {x.upper}' if isinstance(x, Range) else ', '.join(x)}"
        for name, x in recruit.filters.items()
    ] + [f"Devices: {', '.join(recruit.devices) or 'any'}"]
