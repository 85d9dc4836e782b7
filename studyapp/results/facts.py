"""What the report's appendix says of a study."""

from dataclasses import replace
from importlib.metadata import version
from typing import Any

from analysis import StudyFacts
from hits import money
from hits.registry import SETTINGS
from studyapp.design.consent import consent_version
from studyapp.design.published import Published
from studyapp.design.terms import Terms
from studyapp.models import Attempt, Consent
from studyapp.results.exclusions import reasons, rule_sentences
from studyapp.results.progress import measured_hourly_pay


def planned_facts(terms: Terms, consent: str, provenance: dict[str, Any]) -> StudyFacts:
    rules, questions = terms.rules, terms.protocol.questions
    libraries = provenance.get("versions")
    stand_in = ", on a local stand-in" if rules.recruit.endpoint_url else ""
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
        platform=terms.platform.title + stand_in,
        recruitment=terms.description,
        filters=SETTINGS[rules.recruit.platform].audience(rules.recruit),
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
