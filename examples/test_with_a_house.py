"""A site's own test. Installing fairdice gives pytest the fixture: pytest test_with_a_house.py"""

from fairdice_client import sync
from fairdice_server.testing.house import TemporaryHouse


def test_the_back_end_rolls_and_the_players_check(fairdice_house: TemporaryHouse) -> None:
    url, settings = fairdice_house.url, {"rules": {"referee": "dice", "turns": "host"}}
    table = {"table": "match 7", "players": ["ada", "bo"], "settings": settings}
    with (
        sync.host(url, fairdice_house.ticket(**table, role="host")) as host,
        sync.enter(url, fairdice_house.ticket(**table, role="seat", sub="ada")) as ada,
        sync.enter(url, fairdice_house.ticket(**table, role="seat", sub="bo")),
    ):
        assert host.roll() == ada.expect(0)
        host.stop()
        assert str(ada.result()) == "Every roll checked (1)."
