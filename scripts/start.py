"""Install Covaria beside its source if need be, and open it. Takes the options of `covaria`."""

import sys
from pathlib import Path

from environment import python_with, run

run(python_with(), "-m", "dashboard", *sys.argv[1:], folder=Path.cwd())
