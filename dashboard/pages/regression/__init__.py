"""The options, tables and tabs that the four regressions share."""
