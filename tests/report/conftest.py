import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium. It closes with the module, since Playwright holds an event loop."""
    executable = shutil.which("chromium")
    if executable is None:
        pytest.skip("chromium is not on PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        chromium = driver.chromium.launch(executable_path=executable)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A tab that fails the test on a script's error, a blocked resource or an outside request."""
    tab = browser.new_page(offline=True)
    faults = []
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
    tab.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))
    yield tab
    tab.close()
    assert faults == []
