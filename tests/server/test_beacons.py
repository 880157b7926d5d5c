import time

from fairdice_protocol.tabletop.drand import trusting
from fairdice_server.beacons import Relays
from fairdice_server.testing.relay import Relay
from tests.support.network import NO_RELAY


async def test_a_relay_on_this_machine_is_not_asked_through_a_proxy(monkeypatch):
    monkeypatch.setenv("http_proxy", NO_RELAY)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with Relay() as relay:
        chain = trusting(relay.key)["drand-default"]
        assert await Relays([relay.url]).fetch(chain, chain.first_round_after(int(time.time()) - 100), tries=1)
