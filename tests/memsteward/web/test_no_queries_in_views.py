"""Views and template tags get their rows from the apps' loaders, which is where permissions are checked.

They may count, slice and page what a loader returns, and list the parts of a row that it has given them.
"""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
CHECKED = [f"memsteward/{name}" for name in ("api", "console", "portal", "templatetags", "web")]
# These narrow whatever rows they are given, by a filter or a cursor. They may not start from a model either.
MAY_NARROW = {"memsteward/web/filters.py", "memsteward/web/paging.py"}

MANAGERS = {"objects", "before_entry", "_default_manager", "_base_manager"}
SHORTCUTS = {"get_object_or_404", "get_list_or_404", "prefetch_related_objects"}
NARROWING = {
    *("filter", "exclude", "in_bulk", "order_by", "distinct", "values_list", "defer", "only", "raw"),
    *("annotate", "alias", "aggregate", "select_related", "prefetch_related", "select_for_update"),
    *("get_or_create", "update_or_create", "bulk_create", "bulk_update"),
}


def queries_in(source, may_narrow=False):
    """Return the numbers of the lines that make a query."""
    lines = set()
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Attribute(attr=name) | ast.Name(id=name) if name in MANAGERS | SHORTCUTS:
                lines.add(node.lineno)
            case ast.Call(func=ast.Attribute(value=ast.Name(id="register"))):
                pass  # a template filter
            case ast.Call(func=ast.Attribute(attr=name)) if not may_narrow:
                # A dictionary has `values` and `get` too, but takes no such arguments.
                takes_columns = (name == "values" and node.args) or (name == "get" and node.keywords)
                if name in NARROWING or takes_columns:
                    lines.add(node.lineno)
    return sorted(lines)


@pytest.mark.parametrize("folder", CHECKED)
def test_no_view_or_template_tag_makes_a_query_of_its_own(folder):
    files = {path.relative_to(ROOT).as_posix(): path.read_text() for path in (ROOT / folder).rglob("*.py")}
    assert files
    found = [f"{name}:{line}" for name in files for line in queries_in(files[name], name in MAY_NARROW)]
    assert found == []


@pytest.mark.parametrize(
    ("source", "is_query"),
    [
        ("new_slug(name, Team.objects)", True),
        ("get_object_or_404(Team, id=id)", True),
        ("visible_teams(actor).filter(id=id).first()", True),
        ("visible_teams(actor).get(id=id)", True),
        ("team.members.values('id')", True),
        ("visible_teams(actor).count()", False),
        ("request.GET.get('cursor'), names.values()", False),
        ("register.filter('labelled', labelled)", False),
    ],
)
def test_a_query_is_told_from_the_use_of_a_loader(source, is_query):
    assert bool(queries_in(source)) == is_query
