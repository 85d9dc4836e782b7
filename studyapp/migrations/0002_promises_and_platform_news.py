from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("studyapp", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="AccountedWork",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
            ],
        ),
        migrations.AddField(
            model_name="attempt",
            name="promised_bonus",
            field=models.PositiveIntegerField(db_index=True, default=0),
        ),
        migrations.AddField(
            model_name="frozendesign",
            name="arrival_fault",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="frozendesign",
            name="arrival_fault_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="frozendesign",
            name="declined",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="frozendesign",
            name="home_folder",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="frozendesign",
            name="home_key",
            field=models.CharField(default="", max_length=24),
        ),
        migrations.AddField(
            model_name="frozendesign",
            name="quote",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="posting",
            name="seen_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="posting",
            name="state",
            field=models.CharField(
                choices=[
                    ("a draft", "Draft"),
                    ("open", "Open"),
                    ("full", "Full"),
                    ("paused", "Paused"),
                    ("paused after a return", "Paused By Return"),
                    ("stopped", "Stopped"),
                    ("expired", "Expired"),
                ],
                default="open",
                max_length=24,
            ),
        ),
        migrations.AddField(
            model_name="posting",
            name="taken",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="posting",
            name="taken_by_strays",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="probe",
            name="recruit",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="stray",
            name="has_completion_code",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="stray",
            name="is_handed_in",
            field=models.BooleanField(default=True),
        ),
        migrations.AlterField(
            model_name="attempt",
            name="outcome",
            field=models.CharField(
                choices=[
                    ("finished", "Finished"),
                    ("stopped", "Stopped"),
                    ("out of time", "Out Of Time"),
                ],
                db_index=True,
                default="",
                max_length=16,
            ),
        ),
    ]
