import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("studyapp", "0007_counts_of_copying_and_leaving"),
    ]

    operations = [
        migrations.CreateModel(
            name="Failure",
            fields=[
                (
                    "work",
                    models.CharField(
                        choices=[
                            ("reading", "Reading"),
                            ("changing", "Changing"),
                            ("paying", "Paying"),
                        ],
                        max_length=16,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("message", models.TextField()),
                ("failed_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.AddField(
            model_name="attempt",
            name="is_asked_to_return",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="attempt",
            name="returned",
            field=models.CharField(
                choices=[
                    ("to withdraw", "Withdrawal"),
                    ("on request", "On Request"),
                    ("before finishing", "Before Finishing"),
                    ("after timing out", "After Timing Out"),
                ],
                db_index=True,
                default="",
                max_length=32,
            ),
        ),
        migrations.AddField(
            model_name="stray",
            name="is_asked_to_return",
            field=models.BooleanField(default=False),
        ),
    ]
