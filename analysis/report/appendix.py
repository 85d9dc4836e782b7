"""Methods and ethics, in the order of section D of ACL's Responsible NLP checklist."""

from collections.abc import Iterator
from importlib.metadata import version

import pandas as pd

from analysis.facts import Preregistration, StudyFacts, Translation
from analysis.measuring.results import Results
from analysis.rendering.blocks import Block, Facts, Heading, Paragraph, Quotation, Section
from analysis.rendering.wording import counted
from analysis.report import design
from analysis.vocabulary import QUESTIONS

LIBRARIES = ["numpy", "pandas", "scipy", "statsmodels"]


def section(results: Results, study: StudyFacts) -> Section:
    rows, protocol = results.everything, results.protocol
    shown = instructions(study) if protocol.analysis.paper else design.experiment(protocol, study)
    platforms = set(rows.get("platform", pd.Series()).dropna().astype(str)) - {""}
    recruitment = {
        "Platform": study.platform or ", ".join(sorted(platforms)) or None,
        "Advertised as": study.recruitment,
        "Pay per sitting": study.pay_per_sitting,
        "Pay per hour": study.pay_per_hour,
    }
    described = "See the table of the sample, under “The method”." if len(results.sample) else None
    people = {
        "Participants": f"{rows['person'].nunique():,}",
        "Eligibility": "; ".join(study.filters) or None,
        "Demographics": study.demographics or described,
    }
    rules = {"Exclusion rules": " ".join(study.exclusion_rules) or None}
    if study.replaced_texts is not None:
        replaced = counted(study.replaced_texts, "text")
        reasons = [
            "for lack of an important or an uncertain word",
            *design.reasons_to_replace(protocol, study),
        ]
        rules["Replaced"] = f"{replaced}, {', or '.join(reasons)}"
    if study.skipped_texts:
        skipped = counted(study.skipped_texts, "text")
        rules["Skipped"] = f"{skipped}, dropped by the researchers before launch and replaced"
    versions = {name: version(name) for name in LIBRARIES} | dict(study.versions)
    software = ", ".join(f"{name} {number}" for name, number in sorted(versions.items()))
    blocks = [
        Paragraph(
            "D1 to D5 follow section D of ACL’s Responsible NLP checklist. What is marked as not "
            "recorded is for the authors to add."
        ),
        Heading("D1. Instructions given to participants"),
        *shown,
        *translation(study.translation),
        Heading("D2. Recruitment and payment"),
        Facts({**recruitment, **timing(results)}),
        Heading("D3. Consent"),
        Quotation(study.consent) if study.consent else Facts({"Consent text": None}),
        Facts({"Version": study.consent_version}),
        Heading("D4. Ethics review"),
        Facts({"Approval": study.ethics_review}),
        Heading("D5. Characteristics of participants"),
        Facts(people),
        Heading("Exclusions"),
        Facts(rules),
        Heading("Statistics"),
        *map(Paragraph, design.statistics(protocol)),
        *preregistration(study.preregistration),
        Heading("Reproducibility"),
        Facts({"Design hash": study.design_hash, "Versions": software}),
    ]
    return Section("appendix", "Methods and ethics", blocks)


def translation(read: Translation | None) -> Iterator[Block]:
    if read:
        differs = " They read the above as follows." if read.instructions or read.texts else ""
        yield Paragraph(f"Participants’ pages were in the language “{read.language}”.{differs}")
        yield from [Quotation(read.instructions)] if read.instructions else []
        yield from [Facts(read.texts)] if read.texts else []


def preregistration(plan: Preregistration | None) -> Iterator[Block]:
    yield Heading("Preregistration")
    if plan is None:
        yield Facts({"Written": None})
        return
    departures = {f"Departure {n}": text for n, text in enumerate(plan.departures, start=1)}
    yield Facts(
        {"Written": plan.written, "Hypothesis": plan.hypothesis, "Its design": plan.design_hash}
        | (departures or {"Departures": "None"})
    )
    yield from map(Paragraph, plan.remarks)


def instructions(study: StudyFacts) -> Iterator[Block]:
    """Quote the five questions from the study's facts: annotations do not hold their wording."""
    yield Quotation(study.instructions) if study.instructions else Facts({"Instructions": None})
    asked: dict[str, str | None] = {}
    for question in QUESTIONS:
        if question in study.questions:
            options = " / ".join(study.options.get(question, ()))
            asked[question.upper()] = study.questions[question] + (
                f" ({options})" if options else ""
            )
    warning = {"Content warning": study.content_warning} if study.content_warning else {}
    yield Facts((asked or {"Questions": None}) | warning)


def timing(results: Results) -> dict[str, str | None]:
    seconds, name = results.rows["seconds"], "Median time to answer"
    if results.protocol.analysis.paper:
        seconds, name = (
            seconds.groupby(results.rows["trial"]).sum(skipna=False),
            "Median time an item",
        )
    return {name: f"{seconds.median():.1f} seconds"} if seconds.notna().any() else {}
