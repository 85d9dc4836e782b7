from itertools import islice

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

QUESTIONS = [f"q{number}" for number in range(1, 6)]


def move_to_trials(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Format 1's five columns become the answers of the built-in protocol's phase `main`."""
    names = ("Item", "Sitting", "Annotation", "Trial", "Answer")
    Item, Sitting, Annotation, Trial, Answer = (apps.get_model("studyapp", name) for name in names)
    alias = schema_editor.connection.alias
    methods = dict(Item.objects.using(alias).values_list("pk", "method"))

    positions, sittings = {}, list(Sitting.objects.using(alias))
    for sitting in sittings:
        order = []
        for position, (kind, value) in enumerate(sitting.order):
            if kind == "item":
                positions[sitting.pk, value] = position
                order.append(["main", methods[value], None, [value], 0])
            else:
                order.append(["", "", None, [], value])
        sitting.order, sitting.cell = order, sitting.list_number
    Sitting.objects.using(alias).bulk_update(sittings, ["order", "cell"], batch_size=200)

    columns = ["attempt", "attempt__sitting", "item", *QUESTIONS]
    columns += [f"seconds_{name}" for name in QUESTIONS]
    rows = Annotation.objects.using(alias).order_by("pk").values(*columns).iterator()
    while batch := list(islice(rows, 1000)):
        times = [{q: row[f"seconds_{q}"] for q in QUESTIONS if row[q]} for row in batch]
        trials = Trial.objects.using(alias).bulk_create(
            Trial(
                attempt_id=row["attempt"],
                position=positions[row["attempt__sitting"], row["item"]],
                phase="main",
                condition=methods[row["item"]],
                item_id=row["item"],
                seconds=None if None in given.values() else sum(given.values()),
                is_complete=len(given) == len(QUESTIONS),
            )
            for row, given in zip(batch, times, strict=True)
        )
        Answer.objects.using(alias).bulk_create(
            Answer(trial_id=trial.pk, question=name, value=row[name], seconds=seconds)
            for trial, row, given in zip(trials, batch, times, strict=True)
            for name, seconds in given.items()
        )


class Migration(migrations.Migration):
    dependencies = [("studyapp", "0004_trials_and_answers")]

    operations = [migrations.RunPython(move_to_trials)]
