"""The Covaria app. It parses, calls `analytics`, and renders."""

from pathlib import Path

from analytics.language import CATALOG_FOLDERS

CATALOG_FOLDERS.append(Path(__file__).parent / "locale")
