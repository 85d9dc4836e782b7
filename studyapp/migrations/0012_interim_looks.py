from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("studyapp", "0011_turns_of_a_chat")]

    operations = [
        migrations.AddField(
            model_name="frozendesign", name="interim_looks", field=models.JSONField(default=list)
        ),
    ]
