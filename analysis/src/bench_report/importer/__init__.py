"""bench-import: from a GT4Py field operator to a mesh program."""
