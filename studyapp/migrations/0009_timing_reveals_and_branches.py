from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("studyapp", "0008_returns_and_failures"),
    ]

    operations = [
        migrations.AddField(
            model_name="answer",
            name="clicks",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="answer",
            name="order",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="answer",
            name="revealed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="answer",
            name="timed_out",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="attempt",
            name="clicks",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="attempt",
            name="is_clock_running",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="attempt",
            name="items_skipped",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="attempt",
            name="revealed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="attempt",
            name="timed_out",
            field=models.BooleanField(default=False),
        ),
    ]
