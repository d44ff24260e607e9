from typing import Any

from django.db import migrations, router
from django.db.migrations.state import ProjectState


class FirstTables(migrations.Migration):
    """An app's first migration, which makes each of its tables whole.

    Django would build every related model again after each operation. All of ours are related, through the
    tenant, and a first start would spend half a minute on it.
    """

    def apply(
        self, project_state: ProjectState, schema_editor: Any, collect_sql: bool = False
    ) -> ProjectState:
        vars(project_state).pop("apps", None)
        self.mutate_state(project_state, preserve=False)
        for model in project_state.apps.get_app_config(self.app_label).get_models():
            if router.allow_migrate_model(schema_editor.connection.alias, model):
                schema_editor.create_model(model)
        return project_state
