"""The pages in headless Chromium, on loopback and over a link with a round trip of 100 ms."""

import secrets
import shutil
import statistics
import tempfile
import uuid
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from fairdice_client.site import Site

from .files import write_proof
from .server import house
from .slow_link import slow_link

_LOADED = """() => {
    const files = [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")];
    return [performance.now(), files.reduce((sum, file) => sum + file.transferSize, 0) / 1000];
}"""
_NOTE_WHEN_START_WORKS = """new MutationObserver(() => {
    if (document.querySelector("form button.primary:enabled")) window.startWorks ??= performance.now();
}).observe(document, {childList: true, subtree: true, attributes: true});"""
_NOTE_WHEN_BOARD_SHOWS = """addEventListener("fairdice-change", ({target}) => {
    if (target.shadowRoot.querySelector(".board")) window.boardShows ??= performance.now();
});"""
_TIME_THE_CHECK = """() => {
    let began, last = performance.now(), longest = 0;
    addEventListener("change", () => { began = last = performance.now(); longest = 0; }, true);
    setInterval(() => { longest = Math.max(longest, performance.now() - last); last = performance.now(); });
    const result = document.querySelector("#result");
    new MutationObserver(() => result.dataset.verdict && (window.timing = [performance.now() - began, longest]))
        .observe(result, {attributes: true});
}"""


def first_use(browser: Browser, url: str) -> list[float]:
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(url)
        page.wait_for_selector("main .card:visible")
        figures: list[float] = page.evaluate(_LOADED)
        return figures


def until_start_works(browser: Browser, url: str) -> list[float]:
    """Milliseconds on a first visit, and on a second."""
    with browser.new_context() as context:
        context.add_init_script(_NOTE_WHEN_START_WORKS)
        times: list[float] = []
        for _ in range(2):
            with context.new_page() as page:
                page.goto(url)
                times.append(page.wait_for_function("() => window.startWorks").json_value())
        return times


def until_a_ticket_shows_the_board(browser: Browser) -> float:
    """Milliseconds over the slow link, with an empty cache."""
    terms = {"players": ["ada", "bo"], "settings": {"rules": {"referee": "backgammon", "matchLength": 5}}}
    times: list[float] = []
    with tempfile.NamedTemporaryFile() as key:
        Path(key.name).write_text(secret := secrets.token_hex(32))
        with house("--ticket-secret", key.name) as (url, _), slow_link(url) as distant:
            for table in range(5):
                ticket = Site(url, "benchmark", secret).ticket(table, "ada", role="seat", **terms)
                with browser.new_context() as context:
                    context.add_init_script(_NOTE_WHEN_BOARD_SHOWS)
                    page = context.new_page()
                    page.goto(f"{distant}/#ticket={ticket}")
                    times.append(page.wait_for_function("() => window.boardShows").json_value())
    return statistics.median(times)


def check(browser: Browser, url: str, proof: Path) -> list[float]:
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{url}/verify")
        page.evaluate(_TIME_THE_CHECK)
        page.set_input_files("input[type=file]", proof)
        page.wait_for_selector("[data-verdict=verified]")
        figures: list[float] = page.evaluate("timing")
        return figures


def main() -> None:
    chromium = shutil.which("chromium")
    if chromium is None:
        print("not measured: chromium is not on PATH")
        return
    with house() as (url, _), sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])
        for path in ("/", "/verify", "/fair"):
            ms, kb = map(statistics.median, zip(*(first_use(browser, url + path) for _ in range(5)), strict=True))
            print(f"{path}: usable after {ms:.0f} ms, {kb:.0f} KB transferred")
        with slow_link(url) as distant:
            visits = (until_start_works(browser, distant) for _ in range(5))
            first, second = map(statistics.median, zip(*visits, strict=True))
        print(f"/ at 100 ms, until Start works: {first:.0f} ms with an empty cache, {second:.0f} ms on a second visit")
        print(f"/#ticket= at 100 ms, until the board shows: {until_a_ticket_shows_the_board(browser):.0f} ms")
        for rolls in (60, 100_000):
            proof = write_proof(Path(folder, "proof.json"), rolls, [uuid.uuid4(), uuid.uuid4()])
            ms, pause = map(statistics.median, zip(*(check(browser, url, proof) for _ in range(5)), strict=True))
            print(f"/verify, {rolls:,} rolls: {ms:,.0f} ms, with a longest pause of {pause:.0f} ms")


if __name__ == "__main__":
    main()
