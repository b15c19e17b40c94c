import itertools
import os
import subprocess

import pytest
from made_up import save

from bench_report.cli import main


@pytest.fixture
def result(tmp_path):
    """Saves records as a new result file."""
    numbers = itertools.count()
    return lambda *records: save(tmp_path / f"result{next(numbers)}.jsonl", records)


@pytest.fixture
def report(capsys, tmp_path, monkeypatch):
    """Runs the command in the test's folder, and gives its exit code and all that it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        code = main([str(word) for word in words])
        return code, "".join(capsys.readouterr())

    return run


@pytest.fixture
def bench_mpi(tmp_path):
    if "BENCH_MPI" not in os.environ:
        pytest.skip("BENCH_MPI is not set; launch/test sets it")

    def run(words, ranks=2):
        launcher = [os.environ.get("MPIEXEC", "mpirun"), "-n", str(ranks)]
        subprocess.run([*launcher, os.environ["BENCH_MPI"], *words.split()], cwd=tmp_path, check=True, timeout=240)

    return run
