import gzip

import pytest
from playwright.async_api import expect

from tests.support.needs import ROOT

pytestmark = pytest.mark.slow


async def test_the_verify_page_reads_a_gzipped_file(device, served):
    page = await device(f"{served.url}/verify")
    whole = gzip.compress((ROOT / "vectors/sealed/plain.json").read_bytes())
    for data, verdict, words in (
        (whole[:-5], "unreadable", "damaged or cut short"),
        (whole, "verified", ""),
        (gzip.compress(bytes(17 << 20), 1), "unreadable", "16 MiB"),
    ):
        await page.set_input_files("[type=file]", {"name": "a.json.gz", "mimeType": "application/gzip", "buffer": data})
        await expect(page.locator(f"#result[data-verdict={verdict}]")).to_contain_text(words)
