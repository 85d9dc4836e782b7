"""The preregistration's page, in the order of AsPredicted's questions."""

from collections import Counter
from collections.abc import Iterator, Sequence

from django.template.loader import render_to_string

from analysis.facts import StudyFacts
from analysis.rendering.wording import method_name
from analysis.report import design
from protocols import as_meant
from protocols.version import VERSION
from studyapp.design.consent import consent_text
from studyapp.design.draft import Draft
from studyapp.design.planning.detection import detection_lines
from studyapp.design.planning.sizing import size_from_records
from studyapp.design.planning.summary import design_rows
from studyapp.design.registration import Registration, departures
from studyapp.folder.study import Study
from studyapp.preregistering.measures import family_sentences, measure_rows, primary_sentence
from studyapp.results.facts import planned_facts
from studyapp.words import count


def preregistration_page(
    study: Study, draft: Draft, registration: Registration, earlier: Sequence[Registration]
) -> str:
    terms, protocol = draft.terms, as_meant(draft.terms.protocol)
    size = size_from_records(study, draft.records)
    records = [item.model_dump(mode="json") for item in draft.items]
    facts = planned_facts(terms, consent_text(study), records)
    context = {
        "facts": facts,
        "registration": registration,
        "earlier": earlier,
        "changes": departures(earlier[-1].design, registration.design) if earlier else [],
        "questions": [(name, design.question(q)) for name, q in protocol.questions.items()],
        "measures": list(measure_rows(terms)),
        "assignment": assignment(draft),
        "conditions": list(condition_rows(draft, facts)),
        "phases": [(phase.name, design.phase(phase)) for phase in protocol.phases],
        "materials": list(material_rows(draft)),
        "primary": primary_sentence(terms),
        "statistics": [
            *family_sentences(size.forecast.corrected_tests),
            *design.statistics(protocol),
        ],
        "sample": [
            *(row for row in design_rows(terms, len(draft.items)) if row[0] != "Conditions"),
            ("People", f"At least {size.fewest_people:,}"),
        ],
        "assumed_people": size.likely_people if size.likely_people > size.fewest_people else None,
        "detects": detection_lines(size),
        "design": terms.rules.design,
        "replaces": terms.rules.exclusions.replace,
        "pilots": terms.rules.pilots,
        "seed": terms.rules.study.seed,
        "version": VERSION,
    }
    return render_to_string("documents/preregistration.html", context)


def assignment(draft: Draft) -> str:
    protocol, methods = draft.terms.protocol, {item.method for item in draft.items} - {None}
    if len(protocol.conditions or methods) < 2:
        return "There is one condition, which everyone meets."
    if crossed := design.factors(protocol):
        return crossed
    if protocol.conditions:
        how = "meets every one, in blocks" if protocol.in_blocks else "is in one of them"
        return f"There are {len(protocol.conditions)} conditions. Each participant {how}."
    is_crossed = draft.terms.rules.design.methods == "crossed"
    return (
        f"The conditions are {len(methods)} methods of explanation. Each text is shown under "
        f"{'every method' if is_crossed else 'one method'}, and nobody meets a text twice."
    )


def condition_rows(draft: Draft, facts: StudyFacts) -> Iterator[tuple[str, str]]:
    if conditions := draft.terms.protocol.conditions:
        for place, (name, shown) in enumerate(conditions.items()):
            role = " The control." if place == 0 and len(conditions) > 1 else ""
            yield name, design.condition(shown, facts) + role
        return
    for method, items in sorted(Counter(i.method for i in draft.items if i.method).items()):
        yield method_name(method), count(items, "item")


def material_rows(draft: Draft) -> Iterator[tuple[str, str]]:
    for dataset in sorted({item.dataset for item in draft.items}):
        items = [item for item in draft.items if item.dataset == dataset]
        texts = count(len({item.text_id for item in items}), "text")
        models = ", ".join(sorted({item.model for item in items}))
        yield dataset, f"{texts} labelled {' / '.join(items[0].labels)}, predicted by {models}"
