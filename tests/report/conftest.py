import os
import shutil

import pytest


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Headless Chromium, which logs its console and its requests."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    driver = shutil.which("chromedriver")
    if not (chromium and driver):
        give_up = pytest.fail if os.environ.get("BIOCLUST_REQUIRE_BROWSER") else pytest.skip
        give_up("chromium and chromedriver are not both on the PATH, so no report is opened in a browser")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    flags = ["headless", "no-first-run", "window-size=1200,900"]
    flags += [
        f"disable-{each}" for each in ("gpu", "quic", "background-networking", "component-update", "sync")
    ]
    for flag in (*flags, f"user-data-dir={tmp_path_factory.mktemp('browser')}"):
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as session:
        yield session
