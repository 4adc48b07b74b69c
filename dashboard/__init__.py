"""The Covaria app. It parses, calls `analytics`, and renders."""

import os
from pathlib import Path

# Requests already share the cores, and BLAS threads that wait for a busy core cost many times over.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from analytics.language import CATALOG_FOLDERS

CATALOG_FOLDERS.append(Path(__file__).parent / "locale")
