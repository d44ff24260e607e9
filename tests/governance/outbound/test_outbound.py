"""The guard alone: these addresses are only classified, and nothing is sent to any of them."""

import pytest

from governance.errors import Invalid
from governance.outbound import checked_address


@pytest.mark.parametrize(
    "host",
    [
        "127.0.0.1",
        "2130706433",
        "0.0.0.0",
        "10.0.0.1",
        "192.168.1.1",
        "100.64.0.1",
        "169.254.0.1",
        "[::1]",
        "[::ffff:10.0.0.1]",
        "[fd00::1]",
        "224.0.0.1",
    ],
)
def test_a_private_address_is_refused_however_it_is_spelt(host):
    with pytest.raises(Invalid) as refused:
        checked_address(f"http://{host}/v1")
    assert refused.value.code == "private_address"


@pytest.mark.parametrize(
    "url",
    [
        "",
        "file:///etc/hosts",
        "http://",
        "http://user:password@127.0.0.1/",
        "http://127.0.0.1/?key=1",
        "http://127.0.0.1:port",
    ],
)
def test_what_is_not_a_plain_web_address_is_refused(url):
    with pytest.raises(Invalid, match="http or https"):
        checked_address(url)


def test_a_public_address_passes():
    assert checked_address("https://8.8.8.8/v1") == "8.8.8.8"
