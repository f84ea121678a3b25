import shutil
import subprocess

import pytest

from helpers import CLEAN, INPUTS, TURNKIT, free_port, needs, needs_module
from test_web_api import zipped


@pytest.fixture(scope="module")
def browser():
    needs_module("playwright")
    needs(shutil.which("chromium"), "chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-quic"])


@pytest.fixture(scope="module")
def address(browser, tmp_path_factory):
    port = free_port()
    command = [*TURNKIT, "serve", "--port", str(port), "--jobs-dir", tmp_path_factory.mktemp("jobs")]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert f"http://127.0.0.1:{port}" in server.stderr.readline()
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.terminate()


@pytest.fixture
def page(browser, address):
    page, requests, errors = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(address)
    yield page
    page.close()
    assert not errors
    assert all(url.startswith(address) for url in requests)


def test_paste_download_and_come_back_by_the_link(page, cli):
    page.fill("#sequences", CLEAN.read_text())
    page.click("#predict")
    page.wait_for_selector(".chain")
    page.reload()
    page.wait_for_selector(".chain")
    assert page.locator(".chain tbody tr").count() == len(cli("predict", CLEAN, "-f", "turns").out.splitlines()) - 1
    with page.expect_download() as download:
        page.click("[data-format=tsv]")
    assert download.value.path().read_text() == cli("predict", CLEAN).out
    page.check("#structure")
    page.wait_for_selector("svg text:text-is('cluster')")


def test_an_uploaded_archive_with_ids_that_stay_text(page):
    archive = zipped({"ids.fasta": (INPUTS / "works/awkward-ids.fasta").read_bytes()})
    page.set_input_files("#file", {"name": "set.zip", "mimeType": "application/zip", "buffer": archive})
    page.click("#predict")
    page.wait_for_selector(".chain")
    assert page.locator(".chain .id").all_text_contents()[-1] == "<b>bold</b>"
    assert page.locator("b").count() == 0


def test_an_error_is_shown_as_text_and_the_input_is_kept(page):
    page.fill("#sequences", "><b>bold</b>\nMK*V")
    page.click("#predict")
    assert "record '<b>bold</b>' (line 1), position 3: a stop codon" in page.wait_for_selector("#problem").inner_text()
    assert page.input_value("#sequences").endswith("MK*V")


def test_an_unknown_link_says_so(page, address):
    page.goto(f"{address}jobs/{'0' * 32}")
    assert "may have expired" in page.wait_for_selector("#problem").inner_text()
