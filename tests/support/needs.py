"""Skipping a test whose tools are absent, without letting CI go quietly green."""

import os
import shutil
import unittest


def need(condition, what, debian=True):
    """Skips the test unless `condition` holds. In CI, lacking what Debian has is a failure."""
    if condition:
        return
    if debian and os.environ.get("CI") == "true":
        raise AssertionError(f"CI lacks {what}")
    raise unittest.SkipTest(f"needs {what}")


def need_program(name, package):
    need(shutil.which(name), f"{name} (Debian package {package})")
