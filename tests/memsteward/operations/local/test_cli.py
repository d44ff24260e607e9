import socket

import pytest

from tests.memsteward.operations.local.running import Operator


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((), "sign-in-link"),
        (("--version",), "memsteward 0."),
        (("up", "--help"), "--no-worker"),
        (("sign-in-link", "--help"), "usage: memsteward sign_in_link"),
    ],
)
def test_commands_that_need_no_database_create_nothing(arguments, expected, folder):
    assert expected in Operator(folder).run(*arguments).stdout
    assert not folder.exists()


@pytest.mark.slow
def test_a_mistyped_command_gets_a_suggestion_and_creates_nothing(folder):
    result = Operator(folder).run("provison", check=False)
    assert result.returncode == 1
    assert "Did you mean provision?" in result.stderr
    assert not folder.exists()


def test_a_taken_port_is_reported_before_anything_starts(folder):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = Operator(folder).run("up", "--port", port, check=False)
    assert result.returncode == 1
    assert result.stderr.startswith(f"Port {port} is in use.")
    assert "--port" in result.stderr
    assert not (folder / "postgres").exists()
