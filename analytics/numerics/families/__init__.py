"""The outcome of each kind of regression, with its likelihood."""
