"""A whole match and a verification, in the two engines that the other tests do not use."""

import json
import urllib.request

import pytest

from tests.support.browsing import AUTOPLAY, FIND
from tests.web.other_browsers import firefox, webkit

FOUND = f"""const found = async (selector) => {{
    for (let tries = 0; tries < 1800; tries++) {{
        if ({FIND}(selector)) return {FIND}(selector);
        await new Promise((done) => setTimeout(done, 50));
    }}
    throw new Error(`no ${{selector}} in: ${{{FIND}(".fairdice, body").innerText}}`);
}};"""
PLAY = f"""(async () => {{
    {FOUND}
    const form = await found("form"), ask = matchMedia.bind(window);
    window.matchMedia = (query) => ask(query.includes("reduced-motion") ? "all" : query);
    form.elements.namedItem("game").value = "hypergammon";
    form.elements.namedItem("length").value = "1";
    form.querySelector(".primary").click();
    ({AUTOPLAY})();
    const verdict = (await found(".outcome [data-verdict]")).dataset.verdict;
    const {{tableId}} = JSON.parse(localStorage[`fairdice match ${{location.hash.slice("#seat=".length)}}`]);
    return `${{verdict}} ${{tableId}}`;
}})()"""


def verdict_on(record):
    return f"""(async () => {{
        {FOUND}
        const input = await found("input[type=file]"), chosen = new DataTransfer();
        chosen.items.add(new File([{json.dumps(record)}], "match.record.json"));
        input.files = chosen.files;
        input.dispatchEvent(new Event("change", {{bubbles: true}}));
        return (await found("[data-verdict]")).dataset.verdict;
    }})()"""


@pytest.mark.slow
@pytest.mark.parametrize("browser", [firefox, webkit])
def test_a_match_against_the_computer_and_its_record(browser, served, tmp_path):
    with browser(tmp_path) as run:
        verdict, table_id = run(served.url, PLAY).split()
        assert verdict == "verified"
        with urllib.request.urlopen(f"{served.url}/records/{table_id}.record.json") as reply:
            record = reply.read().decode()
        assert run(f"{served.url}/verify", verdict_on(record)) == "verified"
        assert run(f"{served.url}/verify", verdict_on(record.replace("Computer", "Somebody"))) == "invalid"
