import pytest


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
