"""Real Chromium, from PATH, confined to loopback. `make test-browser` runs these tests."""

import shutil

import pytest

# Every other name and address fails to resolve, so no page or redirect can leave this machine.
CONFINED = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--no-proxy-server",
]


@pytest.fixture(scope="module")
def chromium():
    """Closed after each module, as Playwright's event loop would break later tests that run their own."""
    sync_api = pytest.importorskip("playwright.sync_api", reason='Install the "browser" extra.')
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        pytest.skip("There is no chromium on PATH.")
    sync_api.expect.set_options(timeout=20_000)
    with sync_api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=CONFINED)
        yield browser
        browser.close()


@pytest.fixture
def new_page(chromium):
    """Opens a page in a profile of its own. A script error or a breach of the CSP fails the test."""
    contexts, problems = [], []

    def note_breach(message):
        if "Content Security Policy" in message.text:
            problems.append(message.text)

    def open_page(**options):
        contexts.append(context := chromium.new_context(**options))
        context.on("weberror", lambda failure: problems.append(str(failure.error)))
        context.on("console", note_breach)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not problems


@pytest.fixture
def browse(hermit, new_page):
    """Opens a page that is signed in as a visitor."""
    with hermit.listen() as url:

        def as_visitor(visitor, **options):
            page = new_page(base_url=url, **options)
            cookies = visitor.http.cookies.items()
            page.context.add_cookies([{"name": name, "value": value, "url": url} for name, value in cookies])
            return page

        yield as_visitor


@pytest.fixture
def page(new_page):
    return new_page()
