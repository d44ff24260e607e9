from audit.inserting import Statement, insert
from governance.models import Application, Team


def test_rows_of_several_tables_and_a_statement_go_in_one_round_trip(acme, django_assert_num_queries):
    name = "It's 100% \\ {here} %s"
    with acme.entered():
        rename = Statement("UPDATE governance_team SET name = %s WHERE slug = 'support'", "Renamed")
        with django_assert_num_queries(1):
            insert([Team(slug="new", name=name), Application(slug="new")], [rename])
        names = dict(Team.objects.values_list("slug", "name"))
        assert (names["new"], names["support"]) == (name, "Renamed")
        assert Application.objects.filter(slug="new").exists()
