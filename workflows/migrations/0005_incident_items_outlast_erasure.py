import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0002_near_matches"),
        ("workflows", "0004_undecided_memories"),
    ]

    operations = [
        migrations.AlterField(
            model_name="incidentitem",
            name="memory",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="memories.memory",
            ),
        ),
    ]
