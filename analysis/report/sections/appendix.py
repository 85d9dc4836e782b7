"""Methods and ethics, in the order of section D of ACL's Responsible NLP checklist."""

from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import version

import pandas as pd

from analysis.annotations import SECONDS
from analysis.facts import Preregistration, StudyFacts, Translation
from analysis.report.blocks import Block, Facts, Heading, Paragraph, Quotation, Section
from analysis.report.results import Results
from analysis.report.wording import counted
from analysis.vocabulary import QUESTIONS

STATISTICS = [
    "Accuracy is per annotation. The key to Q1 is the model’s prediction, not the gold label; the "
    "key to Q3 is whether the model’s confidence rose when the uncertain words were deleted. The "
    "baseline is the accuracy of always giving a dataset’s most common key. With few texts and "
    "balanced labels it runs a few points high by chance. The interval of a contrast net of "
    "baselines is therefore extended by a bootstrap estimate of that bias, and its test must hold "
    "both with and without the correction.",
    "Annotations share texts and share participants, so every interval and test uses the two-way "
    "cluster jackknife (MacKinnon, Nielsen and Webb, arXiv:2406.08880), clustered by text and by "
    "participant, with a t distribution on one degree of freedom fewer than the smaller number of "
    "clusters. A share has Wilson’s interval at its effective sample size. Tests are two-sided at "
    "5%. One contrast is primary; all the others form one family under Holm’s correction, in "
    "which two rows that are the same test count once. “No "
    "detectable difference” is not evidence of none: the interval shows what remains possible.",
    "The comparison of Q3 with Q1 leaves out any random control. Agreement is Krippendorff’s alpha "
    "over items, with Q1’s chance agreement taken within each dataset. The questions follow Chen, "
    "Du and Ji, “Explaining Predictive Uncertainty by Looking Back at Model Explanations” "
    "(arXiv:2201.03742).",
]
LIBRARIES = ["numpy", "pandas", "scipy", "statsmodels"]


def section(results: Results, study: StudyFacts) -> Section:
    return checklist(
        results.everything, study, list(instructions(study)), timing(results.rows), STATISTICS
    )


def checklist(
    rows: pd.DataFrame,
    study: StudyFacts,
    shown: Sequence[Block],
    times: Mapping[str, str | None],
    statistics: Sequence[str],
    other_reasons_to_replace: Sequence[str] = (),
) -> Section:
    platforms = set(rows.get("platform", pd.Series()).dropna().astype(str)) - {""}
    recruitment = {
        "Platform": study.platform or ", ".join(sorted(platforms)) or None,
        "Advertised as": study.recruitment,
        "Pay per sitting": study.pay_per_sitting,
        "Pay per hour": study.pay_per_hour,
    }
    people = {
        "Participants": f"{rows['person'].nunique():,}",
        "Eligibility": "; ".join(study.filters) or None,
        "Demographics": study.demographics,
    }
    rules = {"Exclusion rules": " ".join(study.exclusion_rules) or None}
    if study.replaced_texts is not None:
        replaced = counted(study.replaced_texts, "text")
        reasons = ["for lack of an important or an uncertain word", *other_reasons_to_replace]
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
        Facts({**recruitment, **times}),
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
        *map(Paragraph, statistics),
        *preregistration(study.preregistration),
        Heading("Reproducibility"),
        Facts({"Design hash": study.design_hash, "Versions": software}),
    ]
    return Section("appendix", "Methods and ethics", blocks)


def translation(read: Translation | None) -> Iterator[Block]:
    if read:
        differs = " They read the above as follows." * bool(read.instructions or read.texts)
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
    yield Quotation(study.instructions) if study.instructions else Facts({"Instructions": None})
    asked: dict[str, str | None] = {}
    for question in QUESTIONS:
        if question in study.questions:
            options = " / ".join(study.options.get(question, ()))
            asked[question.upper()] = study.questions[question] + (f" ({options})" * bool(options))
    warning = {"Content warning": study.content_warning} if study.content_warning else {}
    yield Facts((asked or {"Questions": None}) | warning)


def timing(rows: pd.DataFrame) -> dict[str, str | None]:
    seconds = rows.reindex(columns=SECONDS).sum(axis="columns", skipna=False).dropna()
    return {"Median time an item": f"{seconds.median():.1f} seconds"} if len(seconds) else {}
