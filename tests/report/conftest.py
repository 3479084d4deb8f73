import shutil

import pytest

import fpdist
from fpdist.report.page import render


@pytest.fixture(scope="package")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser
        browser.close()


@pytest.fixture
def saved(tmp_path):
    """Mine and save, and give the result's folder."""

    def save(baskets, **parameters):
        fpdist.mine(baskets, **parameters).save(str(tmp_path / "result"))
        return tmp_path / "result"

    return save


@pytest.fixture
def open_report(browser, tmp_path):
    """Open a result's report. The test fails if the page logs, throws or requests anything."""
    page = browser.new_page(viewport={"width": 1400, "height": 900})
    page.set_default_timeout(20_000)
    file = tmp_path / "report.html"
    faults = []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.url == file.as_uri() or faults.append(request.url))

    def open_(folder, **options):
        file.write_text(render(str(folder), **options), encoding="utf-8")
        page.goto(file.as_uri())
        return page

    yield open_
    page.close()
    assert faults == []
