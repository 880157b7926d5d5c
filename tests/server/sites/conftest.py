import pytest

from tests.support.network import SECRET, Embedded
from tests.support.sites import BackEnd


@pytest.fixture
async def house(tmp_path):
    async with Embedded(tmp_path / "house", ticket_secret=SECRET) as house:
        yield house


@pytest.fixture
def site(house):
    return BackEnd(house.url, house_key=house.server.house_key)
