import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("studyapp", "0010_sittings_held_back")]

    operations = [
        migrations.AddField(
            model_name="probe", name="chat_models", field=models.JSONField(default=dict)
        ),
        migrations.CreateModel(
            name="Turn",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("question", models.TextField()),
                ("number", models.PositiveIntegerField()),
                ("message", models.TextField()),
                ("reply", models.TextField(null=True)),
                ("is_cut", models.BooleanField(default=False)),
                ("tries", models.PositiveIntegerField(default=1)),
                ("waits_until", models.DateTimeField()),
                (
                    "attempt",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="turns",
                        to="studyapp.attempt",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("attempt", "question", "number"), name="sent_once"
                    )
                ]
            },
        ),
    ]
