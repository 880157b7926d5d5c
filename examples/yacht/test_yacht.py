"""Run these with `pytest`, once the package is installed."""

import asyncio
from collections.abc import Callable

import pytest
from fairdice_yacht.bot import duel
from fairdice_yacht.referee import Yacht, points

from fairdice_server.testing.house import TemporaryHouse


@pytest.fixture
def fairdice_referees() -> tuple[str, ...]:
    return ("yacht",)


def test_it_conforms(check_referee: Callable[..., None]) -> None:
    check_referee(Yacht)


def test_five_of_a_kind_is_no_full_house() -> None:
    assert [points(box, (4,) * 5) for box in ("fours", "full house", "four of a kind", "yacht")] == [20, 0, 16, 50]


@pytest.mark.parametrize("scheme", ["sealed", "blind"])
def test_two_bots_play_it_out(fairdice_house: TemporaryHouse, scheme: str) -> None:
    result = asyncio.run(duel(fairdice_house.url, scheme))
    assert str(result.verdict) == "verified"
    assert result.table.score == tuple(sum(card.values()) for card in result.table.plugin.cards)
