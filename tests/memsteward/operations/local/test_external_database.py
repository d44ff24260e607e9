import os
from urllib.parse import urlsplit

import psycopg
import pytest

from memsteward.config.environment import SetupError
from memsteward.operations.local.installation import opened
from memsteward.operations.local.postgres import cluster
from memsteward.operations.local.postgres.private_database import PrivateDatabase
from tests.memsteward.operations.local.running import free_port

OWNER = "MEMSTEWARD_OWNER_DATABASE_URL"


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    """The URLs of a Postgres that the operator runs."""
    home = tmp_path_factory.mktemp("theirs")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MEMSTEWARD_DATA_DIR", str(home))
        with PrivateDatabase(home, durable=False).running() as urls:
            password = cluster.superuser_password(home / "postgres")
            superuser = f"postgresql://postgres:{password}@{urls.owner.partition('@')[2]}"
            yield {"app": urls.app, "owner": urls.owner, "superuser": superuser}


def test_with_both_urls_nothing_is_started(theirs, folder, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", theirs["app"])
    monkeypatch.setenv(OWNER, theirs["owner"])
    with opened():
        assert (os.environ["DATABASE_URL"], os.environ[OWNER]) == (theirs["app"], theirs["owner"])
    assert [path.name for path in folder.iterdir()] == ["master.key"]


def test_one_url_is_the_owners_and_the_app_gets_a_lasting_role(theirs, folder, tmp_path, monkeypatch):
    (tmp_path / "url").write_text(theirs["superuser"])
    monkeypatch.setenv("DATABASE_URL_FILE", str(tmp_path / "url"))
    with opened():
        app_url = os.environ["DATABASE_URL"]
        assert os.environ[OWNER] == theirs["superuser"]
        assert "DATABASE_URL_FILE" not in os.environ
    with opened():
        assert os.environ["DATABASE_URL"] == app_url
    with psycopg.connect(app_url) as connection:
        powers = "SELECT rolsuper, rolbypassrls FROM pg_roles WHERE rolname = current_user"
        assert connection.execute(powers).fetchall() == [(False, False)]


def test_an_owner_who_may_not_create_roles_is_given_the_sql(theirs, folder, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", theirs["owner"])
    with pytest.raises(SetupError, match=rf"(?s)CREATE ROLE.*{OWNER}") as refusal, opened():
        pass
    assert urlsplit(theirs["owner"]).password not in str(refusal.value)


@pytest.mark.parametrize(
    ("url", "complaint"),
    [
        ("postgresql://ada:sesame@127.0.0.1:{port}/db", "cannot be reached"),
        ("postgresql://ada:sesame%zz@127.0.0.1:{port}/db", "must look like"),
        ("postgresql://ada:open@sesame@127.0.0.1:{port}/db", "must look like"),
        ("postgresql://ada:sesame/x@127.0.0.1:{port}/db", "must look like"),
        ("mysql://ada:sesame@127.0.0.1:{port}/db", "must look like"),
    ],
)
def test_a_bad_url_is_explained_without_its_password(url, complaint, folder, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", url.format(port=free_port()))
    with pytest.raises(SetupError, match=complaint) as refusal, opened():
        pass
    assert "sesame" not in str(refusal.value)
