"""The preregistration's page, in the order of AsPredicted's questions."""

from collections import Counter
from collections.abc import Iterator, Sequence

from django.template.loader import render_to_string

from analysis.facts import StudyFacts
from analysis.measuring.planned import expected, planned_tests
from analysis.rendering.wording import method_name
from analysis.report import design
from protocols import as_meant
from protocols.version import VERSION
from studyapp.design.consent import consent_text
from studyapp.design.departures import departures
from studyapp.design.draft import Draft
from studyapp.design.planning.detection import detection_lines
from studyapp.design.planning.sizing import Size, size_from_records
from studyapp.design.planning.summary import design_rows
from studyapp.design.registration import Registration
from studyapp.design.terms import Terms
from studyapp.folder.study import Study
from studyapp.preregistering.conditions import assignment
from studyapp.preregistering.measures import family_sentence, primary_sentence, variables
from studyapp.results.facts import planned_facts
from studyapp.results.materials import how_texts_were_chosen
from studyapp.words import count


def preregistration_page(
    study: Study, draft: Draft, registration: Registration, earlier: Sequence[Registration]
) -> str:
    terms, protocol = draft.terms, as_meant(draft.terms.protocol)
    size = size_from_records(study, draft.records)
    records = [item.model_dump(mode="json") for item in draft.items]
    facts = planned_facts(terms, consent_text(study), records)
    tests = planned_tests(protocol, expected(protocol, size.methods))
    context = {
        "facts": facts,
        "registration": registration,
        "earlier": earlier,
        "changes": departures(earlier[-1].design, registration.design) if earlier else [],
        "questions": [(name, design.question(q)) for name, q in protocol.questions.items()],
        "variables": list(variables(protocol, tests)),
        "assignment": " ".join(assignment(draft)),
        "chosen": how_texts_were_chosen(study, records),
        "conditions": list(condition_rows(draft, facts)),
        "phases": [(phase.name, design.phase(phase)) for phase in protocol.phases],
        "materials": list(material_rows(draft)),
        "primary": primary_sentence(protocol),
        "family": family_sentence(protocol, size.forecast.corrected_tests),
        "has_effects": any(test.effect for test in tests),
        "has_margins": any(test.margin for test in tests),
        "statistics": design.statistics(protocol),
        "size": sample_size(size, terms),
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


def sample_size(size: Size, terms: Terms) -> str:
    raters = count(terms.rules.design.raters, "answer")
    each = "in each condition" if terms.protocol.conditions else "to each of their explanations"
    people = count(size.fewest_people, "person", "people")
    return (
        f"{count(terms.sittings, 'sitting')} (one person’s piece of work), by at least {people}: "
        f"{count(size.texts, 'text')}, with {raters} {each}."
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
