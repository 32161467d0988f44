"""Headless Chromium, for pages on disk."""

import contextlib
import os
import shutil
import tempfile

from .needs import need, need_program

FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--window-size=1200,1000",
)


@contextlib.contextmanager
def chromium():
    """Gives a Selenium driver that keeps the console's messages."""
    need_program("chromium", "chromium")
    need_program("chromedriver", "chromium-driver")
    try:
        from selenium import webdriver
        from selenium.webdriver.chrome.service import Service
    except ImportError:
        need(False, "Selenium (Debian package python3-selenium)")
    with tempfile.TemporaryDirectory(prefix="rankwise-browser-", ignore_cleanup_errors=True) as profile:
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        # Chromium does not start as root with its sandbox.
        for flag in (*FLAGS, f"--user-data-dir={profile}", *(["--no-sandbox"] if os.geteuid() == 0 else [])):
            options.add_argument(flag)
        with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
            yield driver
