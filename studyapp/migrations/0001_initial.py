import datetime

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import studyapp.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Consent",
            fields=[
                ("version", models.CharField(max_length=12, primary_key=True, serialize=False)),
                ("text", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "code",
                    models.CharField(default=studyapp.models.new_key, max_length=24, unique=True),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("list_number", models.PositiveIntegerField(db_index=True)),
                ("dataset", models.TextField()),
                ("model", models.TextField()),
                ("method", models.TextField()),
                ("text_id", models.TextField(db_index=True)),
                ("record", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("worker", models.TextField(unique=True)),
                (
                    "pseudonym",
                    models.CharField(
                        default=studyapp.models.new_pseudonym, max_length=16, unique=True
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Posting",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.TextField(unique=True)),
                ("platform_id", models.TextField(unique=True)),
                ("list_number", models.PositiveIntegerField(null=True)),
                ("places", models.PositiveIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Probe",
            fields=[
                (
                    "key",
                    models.CharField(
                        default=studyapp.models.new_key,
                        max_length=24,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Stray",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("submission_id", models.TextField(unique=True)),
            ],
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "key",
                    models.CharField(default=studyapp.models.new_key, max_length=24, unique=True),
                ),
                ("posting_id", models.TextField(default="")),
                ("submission_id", models.TextField(db_index=True, default="")),
                ("return_to", models.TextField(default="")),
                ("platform_status", models.CharField(default="", max_length=16)),
                ("intro", models.TextField(default="")),
                ("steps_done", models.PositiveIntegerField(default=0)),
                ("items_done", models.PositiveIntegerField(default=0)),
                ("checks_failed", models.PositiveIntegerField(default=0)),
                ("seconds_per_item", models.FloatField(null=True)),
                ("feedback", models.TextField(null=True)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("step_shown_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField()),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "outcome",
                    models.CharField(
                        choices=[("finished", "Finished"), ("stopped", "Stopped")],
                        default="",
                        max_length=16,
                    ),
                ),
                ("unplanned_pay", models.PositiveIntegerField(default=0)),
                (
                    "consent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="studyapp.consent",
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attempts",
                        to="studyapp.participant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FrozenDesign",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(default=studyapp.models.new_key, max_length=24)),
                ("hash", models.CharField(max_length=64)),
                ("rules", models.JSONField()),
                ("lists", models.PositiveIntegerField()),
                ("sitting_size", models.PositiveIntegerField()),
                ("completion_code", models.CharField(max_length=16)),
                ("stop_code", models.CharField(max_length=16)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("publishing", "Publishing"),
                            ("open", "Open"),
                            ("paused", "Paused"),
                            ("closed", "Closed"),
                        ],
                        default="publishing",
                        max_length=16,
                    ),
                ),
                ("simulated", models.BooleanField(default=False)),
                ("frozen_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "consent",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="studyapp.consent"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Payment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=64, unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[("reward", "Reward"), ("bonus", "Bonus"), ("sheet", "Sheet")],
                        max_length=16,
                    ),
                ),
                ("amount", models.PositiveIntegerField()),
                ("fee", models.PositiveIntegerField()),
                (
                    "state",
                    models.CharField(
                        choices=[("unknown", "Unknown"), ("paid", "Paid")], max_length=16
                    ),
                ),
                ("batch", models.PositiveIntegerField(null=True)),
                ("recorded_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "attempt",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="payments",
                        to="studyapp.attempt",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sitting",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("list_number", models.PositiveIntegerField(db_index=True)),
                ("dataset", models.TextField()),
                ("order", models.JSONField()),
                (
                    "held_until",
                    models.DateTimeField(
                        default=datetime.datetime(2000, 1, 1, 0, 0, tzinfo=datetime.UTC)
                    ),
                ),
                ("is_filled", models.BooleanField(default=False)),
                (
                    "holder",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="studyapp.attempt",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="attempt",
            name="sitting",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, to="studyapp.sitting"
            ),
        ),
        migrations.CreateModel(
            name="Annotation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("q1", models.TextField(default="")),
                ("q2", models.TextField(default="")),
                ("q3", models.TextField(default="")),
                ("q4", models.TextField(default="")),
                ("q5", models.TextField(default="")),
                ("seconds_q1", models.FloatField(null=True)),
                ("seconds_q2", models.FloatField(null=True)),
                ("seconds_q3", models.FloatField(null=True)),
                ("seconds_q4", models.FloatField(null=True)),
                ("seconds_q5", models.FloatField(null=True)),
                (
                    "attempt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="annotations",
                        to="studyapp.attempt",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="studyapp.item"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("attempt", "item"), name="answered_once")
                ],
            },
        ),
        migrations.AddIndex(
            model_name="sitting",
            index=models.Index(
                condition=models.Q(("is_filled", False)),
                fields=["held_until", "id"],
                name="unfilled",
            ),
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(
                condition=models.Q(("unplanned_pay__gt", 0)), fields=["unplanned_pay"], name="extra"
            ),
        ),
        migrations.AddConstraint(
            model_name="attempt",
            constraint=models.UniqueConstraint(
                condition=models.Q(("submission_id", ""), _negated=True),
                fields=("participant", "submission_id"),
                name="one_attempt_a_submission",
            ),
        ),
    ]
