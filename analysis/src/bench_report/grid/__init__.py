"""Pictures of ICON grid files."""
