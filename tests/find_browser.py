"""Where Chromium is. As a program, it exits with 1 if there is none."""

import os
import shutil
import sys

from playwright.sync_api import sync_playwright


def find_browser(playwright):
    names = [os.environ.get("SECONDGUESS_BROWSER", "chromium"), "chromium-browser"]
    names += ["google-chrome", playwright.chromium.executable_path]
    return next(filter(None, map(shutil.which, names)), None)


if __name__ == "__main__":
    with sync_playwright() as playwright:
        sys.exit(find_browser(playwright) is None)
