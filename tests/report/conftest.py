import os
import shutil

import pytest

import fpdist
from fpdist.report.page import render


@pytest.fixture(scope="package")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        is_ci = os.environ.get("CI") == "true" or os.environ.get("FPDIST_STRICT") == "1"
        stop = pytest.fail if is_ci else pytest.skip
        stop("there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser
        browser.close()


@pytest.fixture(scope="package")
def shared_tab(browser):
    page = browser.new_page(has_touch=True)
    page.set_default_timeout(20_000)
    faults = []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("request", lambda r: r.url.startswith("file:") or faults.append(r.url))
    return page, faults


@pytest.fixture
def tab(shared_tab):
    """The one tab of all tests. A test fails if its page logs, throws or requests anything."""
    page, faults = shared_tab
    faults.clear()
    page.set_viewport_size({"width": 1400, "height": 900})
    yield page
    assert faults == []


@pytest.fixture
def page(tab, report):
    """The module's `report` in its opening view. Only the first test waits for it to load."""
    tab.goto(f"{report.as_uri()}#reset")
    tab.goto(f"{report.as_uri()}#")
    return tab


@pytest.fixture(scope="session")
def written(tmp_path_factory):
    """Mine and save, and give the file of the result's report."""

    def write(baskets, rules=10_000, **parameters):
        folder = tmp_path_factory.mktemp("report")
        fpdist.mine(baskets, **parameters).save(str(folder / "result"))
        (folder / "report.html").write_text(render(str(folder / "result"), rules), "utf-8")
        return folder / "report.html"

    return write


@pytest.fixture
def saved(tmp_path):
    """Mine and save, and give the result's folder."""

    def save(baskets, **parameters):
        fpdist.mine(baskets, **parameters).save(str(tmp_path / "result"))
        return tmp_path / "result"

    return save


@pytest.fixture
def open_html(tab, tmp_path):
    def open_(html):
        file = tmp_path / "report.html"
        file.write_text(html, encoding="utf-8")
        tab.goto(file.as_uri())
        return tab

    return open_


@pytest.fixture
def open_report(open_html):
    return lambda folder, **options: open_html(render(str(folder), **options))
