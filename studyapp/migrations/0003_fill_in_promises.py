from statistics import median

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

from hits import cents

SECONDS = [f"seconds_q{number}" for number in range(1, 6)]


def keep_promised_bonuses(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Format 1 does not say who saw the bonus, so everyone who has begun keeps it."""
    alias = schema_editor.connection.alias
    for design in apps.get_model("studyapp", "FrozenDesign").objects.using(alias):
        attempts = apps.get_model("studyapp", "Attempt").objects.using(alias)
        attempts.update(promised_bonus=cents(design.rules["pay"]["bonus"]))


def drop_negative_times(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """They came from a clock that was set back, and made people look too fast."""
    alias = schema_editor.connection.alias
    annotations = apps.get_model("studyapp", "Annotation").objects.using(alias)
    mistimed = set()
    for name in SECONDS:
        negative = annotations.filter(**{f"{name}__lt": 0})
        mistimed |= set(negative.values_list("attempt", flat=True))
        negative.update(**{name: None})
    finished = apps.get_model("studyapp", "Attempt").objects.using(alias).filter(outcome="finished")
    for pk in mistimed:
        rows = annotations.filter(attempt=pk).values_list(*SECONDS)
        timed = [sum(row) for row in rows if None not in row]
        finished.filter(pk=pk).update(seconds_per_item=median(timed) if timed else None)


class Migration(migrations.Migration):
    # Apart from the new columns, since PostgreSQL cannot index a table with changes pending.
    dependencies = [("studyapp", "0002_promises_and_platform_news")]

    operations = [
        migrations.RunPython(keep_promised_bonuses),
        migrations.RunPython(drop_negative_times),
    ]
