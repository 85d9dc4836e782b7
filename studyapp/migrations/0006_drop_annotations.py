from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("studyapp", "0005_annotations_to_trials")]

    operations = [migrations.DeleteModel(name="Annotation")]
