"""One module, or package, for each analysis."""
