import pytest

from tests.web.server import Server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("data"))
    yield running
    running.stop()


@pytest.fixture(scope="module")
def browser():
    from tests.web.browser import CHROMIUM, playwright

    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture
def visit(browser, server):
    """Opens the page in a new browser profile. No script may fail, and nothing be asked of another host."""
    from tests.web.browser import LONG_ENOUGH_TO_COMPILE, SEARCHES, SIZES

    contexts, faults = [], []

    def opened(size, ending="", **options):
        contexts.append(browser.new_context(viewport=SIZES[size], reduced_motion="reduce", has_touch=True, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(LONG_ENOUGH_TO_COMPILE)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: server.address in request.url or faults.append(request.url))
        page.route(SEARCHES, lambda route: route.abort())
        page.goto(server.address + ending)
        return page

    server.ask("setup", game="six-card", settings=[], players=2, seat=0, names=[], agents=[])
    yield opened
    for context in contexts:
        context.close()
    assert faults == []
