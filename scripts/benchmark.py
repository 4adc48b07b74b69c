"""Install the Python peers, apart from the app as they hold pandas back, and time the engine."""

import sys

from environment import python_with, run

python = python_with("benchmark", ".venv-benchmark", pinned=False)
run(python, "-m", "benchmarks.engine", *sys.argv[1:])
