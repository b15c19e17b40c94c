"""Pages, figures and comparisons from torusbench's results."""

from bench_report.errors import InputError
from bench_report.rows import load_rows

__all__ = ["InputError", "load_rows"]
