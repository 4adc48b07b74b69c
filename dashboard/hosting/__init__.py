"""Serving many browsers at once: access, addresses, processes and upkeep."""
