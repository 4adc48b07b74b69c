"""Install what the tests need, with Chromium and Redis, and run them. Takes pytest's options."""

import os
import shutil
import sys

from environment import python_with, run

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


def install_with_apt(package: str) -> bool:
    """Only as root, since a test command shouldn't ask for a password."""
    if not shutil.which("apt-get") or os.geteuid():
        return False
    os.environ["DEBIAN_FRONTEND"] = "noninteractive"
    run("apt-get", "-qq", "update")
    run("apt-get", "-qq", "install", "--no-install-recommends", package)
    return True


python = python_with("test")
if not any(map(shutil.which, BROWSERS)) and not install_with_apt("chromium"):
    run(python, "-m", "playwright", "install", "chromium")
if not shutil.which("redis-server") and not install_with_apt("redis-server"):
    print("Without redis-server, the tests on Redis are skipped. Install it to run them.")
run(python, "-m", "pytest", "-q", "-n", "2", *sys.argv[1:])
