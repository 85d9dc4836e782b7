import gc
import os
import shutil
from pathlib import Path

import pytest

os.environ.update(
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing",
    AWS_EC2_METADATA_DISABLED="true",
    PROLIFIC_API_TOKEN="testing",
)
for name in ("AWS_PROFILE", "AWS_SESSION_TOKEN", "DATABASE_URL", "SECONDGUESS_API_KEY"):
    os.environ.pop(name, None)

# At Python's own thresholds, a tenth of the tests' time goes on looking for garbage.
gc.set_threshold(50_000, 10, 10)

QUIET_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--test-third-party-cookie-phaseout",
]


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    # Before `-m` selects.
    for item in items:
        if item.get_closest_marker("postgresql_too") and "database" not in item.fixturenames:
            raise pytest.UsageError(f"{item.nodeid}: postgresql_too needs the `database` fixture")
        if parameters(item).get("database") == "postgresql" and not in_postgresql_sample(item):
            item.add_marker("full")
    yield
    # Drawn last, a long test would leave the other cores idle. The order is otherwise kept.
    items.sort(key=lambda item: not item.get_closest_marker("long"))


def parameters(item):
    return item.callspec.params if hasattr(item, "callspec") else {}


def in_postgresql_sample(item):
    marks = item.iter_markers("postgresql_too")
    return any(mark.kwargs.items() <= parameters(item).items() for mark in marks)


def pytest_collection_finish():
    """Spare each garbage collection, and each fork, a walk through all that has been imported."""
    gc.freeze()


def unavailable(reason):
    """Skip on a contributor's machine; in CI, where everything is installed, fail."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def program():
    """Find a program on PATH."""

    def find(name):
        return shutil.which(name) or unavailable(f"{name} is not installed")

    return find


@pytest.fixture(scope="session")
def outside_data():
    """The folder of other people's data, which is not part of the project."""
    folder = os.environ.get("SECONDGUESS_TEST_DATA")
    if not folder:
        pytest.skip("SECONDGUESS_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="module")
def browser():
    """Chromium, with third-party cookies blocked."""
    from playwright.sync_api import sync_playwright

    from tests.find_browser import find_browser

    with sync_playwright() as playwright:
        path = find_browser(playwright)
        if path is None:
            unavailable("browser tests need Chromium: run `.venv/bin/playwright install chromium`")
        chromium = playwright.chromium.launch(executable_path=path, args=QUIET_CHROMIUM)
        yield chromium
        chromium.close()
