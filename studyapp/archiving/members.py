"""Every file of an archive but its report. What is not made here does not go in."""

import json
import platform
from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import version
from io import StringIO
from typing import Any

import pandas as pd
import tomli_w

from analysis import write_csv
from protocols.version import VERSION
from studyapp.archiving.answers import (
    distinct,
    hash_texts_used_as_ids,
    ids_in,
    known_columns,
    public_tables,
)
from studyapp.archiving.codebook import codebook
from studyapp.archiving.explanations import NAMES, all_lines, public_line
from studyapp.archiving.study_files import PROTOCOL, study_tables
from studyapp.archiving.withholding import Withholder
from studyapp.archiving.write_ins import refuse_write_ins
from studyapp.design import analysis_plan, registration
from studyapp.design.consent import consent_text
from studyapp.design.published import Published
from studyapp.design.rules import Rules
from studyapp.folder.study import Study
from studyapp.jobs.explaining.replacements import skipped_texts
from studyapp.results import archived
from studyapp.results.answer_files import AnswerFile
from studyapp.results.archived import Archived
from studyapp.results.background import Background
from studyapp.results.item_measures import item_measures

ANALYSIS_LIBRARIES = ("numpy", "pandas", "scipy", "statsmodels", "matplotlib")


def members(
    study: Study,
    published: Published | None,
    files: list[AnswerFile],
    known: Background,
    with_texts: bool,
) -> tuple[dict[str, str], pd.DataFrame]:
    """Return the text of each file, by its name in the zip, and the table of the first answers."""
    rules = published.rules if published else Rules.of(study)
    lines = all_lines(study, known.records)
    names = {line[key] for line in lines for key in NAMES if line[key]}
    names |= distinct(known_columns(files[0]), NAMES)
    withhold = Withholder(study, published, names, ids_in(files[0]))
    labels = {label for line in lines for label in line["labels"]}
    labels |= {label for keys in study.file.datasets.values() for label in keys.labels.values()}
    # The server stores only a question's own options, but a file may hold anything.
    for file in [] if published else files:
        refuse_write_ins(file, known.protocol, labels)
    tables = public_tables(files, known.protocol, withhold, with_texts=with_texts)
    for table in [] if with_texts else tables.values():
        hash_texts_used_as_ids(table)
    measured = known.facts.item_measures or item_measures(study.folder)
    described = Archived(
        protocol=known.protocol,
        declared=known.declared,
        facts=replace(known.facts, item_measures=measured),
        participants=sorted(distinct(tables[files[0].path.name], ["participant"]) - {""}),
    )
    described = Archived.model_validate(withhold(json.loads(described.model_dump_json())))
    protocol, facts = described.protocol, described.facts
    skipped = {text for _, text in skipped_texts(lines)}
    book = codebook({name: t.columns for name, t in tables.items()}, protocol, rules.say)
    found = {name: as_csv(table) for name, table in tables.items()} | {
        archived.NAME: described.model_dump_json(indent=2) + "\n",
        "study.toml": tomli_w.dumps(withhold(study_tables(study.file, rules, skipped))),
        "consent.md": (facts.consent or withhold(consent_text(study))) + "\n",
        "codebook.csv": as_csv(book.map(withhold)),
        "versions.txt": "".join(f"{line}\n" for line in version_lines(dict(facts.versions))),
    }
    if rules.protocol_file:
        found[PROTOCOL] = tomli_w.dumps(protocol.model_dump(mode="json", exclude_defaults=True))
    if rules.translations:
        found[f"{rules.study.language}.po"] = withhold(rules.translations)
    if facts.design_hash:
        plan = analysis_plan.AnalysisPlan(protocol, facts.title, facts.design_hash)
        found[analysis_plan.NAME] = plan.text
    if lines:
        public = (public_line(line, protocol.columns, withhold, with_texts) for line in lines)
        name = study.explanations.name if with_texts else "scores.jsonl"
        found[name] = "".join(as_json(line) + "\n" for line in public)
    found |= {name: withhold(text) for name, text in preregistration_files(study)}
    return found, tables[files[0].path.name]


def preregistration_files(study: Study) -> Iterator[tuple[str, str]]:
    if versions := registration.read_registrations(study.folder):
        # In a folder, so that whoever runs the study again does not take it for their own.
        for name in (registration.RECORD, *(each.document for each in versions)):
            if (path := study.folder / name).is_file():
                yield f"preregistration/{name}", path.read_text(encoding="utf-8-sig")


def version_lines(of_explanations: dict[str, str]) -> Iterator[str]:
    yield f"The report was made with Python {platform.python_version()} and:"
    yield f"  secondguess {VERSION}"
    yield from (f"  {name} {version(name)}" for name in ANALYSIS_LIBRARIES)
    if of_explanations.keys() - {"secondguess"}:
        yield "The explanations were made with:"
        yield from (f"  {name} {number}" for name, number in sorted(of_explanations.items()))


def as_csv(table: pd.DataFrame) -> str:
    text = StringIO(newline="")
    write_csv(table, text)
    return text.getvalue()


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
