from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("studyapp", "0009_timing_reveals_and_branches")]

    operations = [
        migrations.AddField(
            model_name="sitting",
            name="opens_at",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddIndex(
            model_name="sitting",
            index=models.Index(
                condition=models.Q(("opens_at__isnull", False)),
                fields=["opens_at"],
                name="held_back",
            ),
        ),
    ]
