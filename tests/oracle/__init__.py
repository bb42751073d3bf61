"""Checks renderlint's findings and fixes against real template engines and real consumers. See docs/fixes.md."""
