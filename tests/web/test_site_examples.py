"""The site tutorial and the club's ladder, started by their own commands in an empty folder, and played in browsers."""

import asyncio
import os
import re
import runpy
import signal
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import AsyncMock, Mock

import pytest
from playwright.async_api import expect

from tests.support.browsing import AUTOPLAY, assert_accessible
from tests.support.needs import ROOT, program
from tests.support.network import NO_RELAY, SECRET, eventually, free_port
from tests.support.sites import WEBHOOK_SECRET

pytestmark = pytest.mark.slow

TUTORIAL = ROOT / "docs/tutorials/site-developer.md"
PHONE = {"viewport": {"width": 390, "height": 844}}


class Workplace:
    """A developer's folder, with free ports in place of 8765 and 8000."""

    def __init__(self, folder):
        self.folder, self._ports = folder, {"8765": free_port(), "8000": free_port()}
        self.house, self.site = (f"http://127.0.0.1:{port}" for port in self._ports.values())

    def save(self, name, text):
        (self.folder / name).write_text(self._on_free_ports(text))

    @contextmanager
    def terminal(self, commands):
        program("openssl")
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        environment = os.environ | {"PATH": path, "FAIRDICE_PORT": str(self._ports["8765"]), "FAIRDICE_RELAY": NO_RELAY}
        options = {"cwd": self.folder, "env": environment, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(["sh", "-ec", self._on_free_ports(commands)], start_new_session=True, **options) as shell:
            try:
                yield shell.stdout
            finally:
                os.killpg(shell.pid, signal.SIGKILL)

    async def site_is_up(self):
        def answers():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self._ports["8000"])) == 0

        await eventually(answers)

    def _on_free_ports(self, text):
        return re.sub(r"\b(8765|8000)\b", lambda found: str(self._ports[found[0]]), text)


def block(page, language, containing):
    (found,) = [
        one for one in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL) if containing in one
    ]
    return found


async def standings_become(page, names):
    for _ in range(150):
        await page.click("h1 a")
        await page.wait_for_selector("ol")
        if not await page.locator("li a").count():
            break
        await asyncio.sleep(0.1)
    await expect(page.locator("li b")).to_have_text(names)
    assert not await page.locator("li a").count()


async def test_the_tutorial_ends_at_a_reported_result(device, tmp_path):
    work, code = Workplace(tmp_path), block(TUTORIAL, "python", "Site(")
    assert code == (ROOT / "examples/my_site.py").read_text()
    work.save("my_site.py", code)
    with work.terminal(block(TUTORIAL, "sh", "fairdice serve")) as house:
        assert house.readline().startswith("Serving on")
        with work.terminal(block(TUTORIAL, "sh", "python my_site.py")) as printed:
            await work.site_is_up()
            ada = await device(f"{work.site}/match/1?player=ada", work.house, **PHONE)
            await expect(ada.locator(".start")).to_contain_text("If Bo has not come by")
            bo = await device(f"{work.site}/match/1?player=bo", work.house, **PHONE)
            for page in (ada, bo):
                await page.evaluate(AUTOPLAY)
            winner = (await ada.inner_text(".result h2")).split()[0].lower()
            assert await asyncio.to_thread(printed.readline) == f"Match 1: {winner} won (played, verified)\n"


async def test_the_clubs_ladder_is_played_through(device, tmp_path):
    work, club = Workplace(tmp_path), ROOT / "examples/club"
    for name in ("club.py", "page.html"):
        work.save(name, (club / name).read_text())
    with work.terminal(block(club / "README.md", "sh", "fairdice serve")) as house:
        assert house.readline().startswith("Serving on")
        with work.terminal("python club.py > club.log"):
            await work.site_is_up()
            bo = await device(f"{work.site}/?member=bo", work.house, **PHONE)
            await bo.get_by_text("Challenge").click()
            await expect(bo.locator(".start h2")).to_have_text("Waiting for Ada…")
            await assert_accessible(bo)
            cem = await device(f"{work.site}/?member=cem", work.house)
            assert not await cem.get_by_text("Challenge").count()  # Bo is busy.
            await cem.get_by_text("Watch").first.click()
            await expect(cem.locator(".start h2")).to_have_text("Waiting for Ada…")
            ada = await device(f"{work.site}/?member=ada", work.house, **PHONE)
            await ada.get_by_text("Play").click()
            for page in (ada, bo):
                await page.wait_for_selector(".board")
                await page.evaluate(AUTOPLAY)
            for page in (ada, bo, cem):
                await expect(page.locator(".outcome [data-verdict=verified]")).to_be_visible()
            winner = (await cem.inner_text(".result h2")).split()[0]
            loser = {"Ada": "Bo", "Bo": "Ada"}[winner]
            await standings_become(cem, [winner, loser, "Cem", "Dora"])

            # Whatever the dice did there, a rung changes hands here.
            await cem.get_by_text("Challenge").click()
            await cem.wait_for_selector(".start")
            defender = {"Ada": ada, "Bo": bo}[loser]
            await defender.click("h1 a")
            await defender.get_by_text("Play").click()
            await defender.wait_for_selector(".dice .die")
            await defender.click("[data-action=resign]")
            await defender.click("dialog [data-action=leave]")
            await expect(cem.locator(".result h2")).to_have_text("Cem wins by forfeit")
            await standings_become(cem, [winner, "Cem", loser, "Dora"])
            forged = await cem.request.post(f"{work.site}/webhook", data={"type": "table.closed"})
            assert forged.status == 400


async def test_the_club_keeps_a_result_that_a_restored_house_reports_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("uvicorn.run", lambda *arguments, **options: None)
    Path("ticket.key").write_bytes(SECRET)
    Path("webhook.key").write_text(WEBHOOK_SECRET)
    club = runpy.run_path(ROOT / "examples/club/club.py")
    with closing(club["database"]) as database:
        database.execute("INSERT INTO matches VALUES ('t', 'bo', 'ada', NULL, NULL)")
        event = SimpleNamespace(type="table.closed", data=SimpleNamespace(table="t"))
        club["webhook"].__globals__["check_webhook"] = lambda *arguments: event
        for winner, reason in ("bo", "played"), (None, "aborted"):
            club["site"].result = Mock(return_value=SimpleNamespace(winner=winner, reason=reason))
            await club["webhook"](AsyncMock())
            assert club["standings"]() == ["bo", "ada", "cem", "dora"]
