from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("studyapp", "0006_drop_annotations"),
    ]

    operations = [
        migrations.AddField(
            model_name="answer",
            name="copies",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="answer",
            name="tab_leaves",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="attempt",
            name="copies",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="attempt",
            name="tab_leaves",
            field=models.PositiveIntegerField(null=True),
        ),
    ]
