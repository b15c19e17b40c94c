"""The command line of bench-import."""

import argparse
import contextlib
import importlib
import importlib.machinery
import importlib.util
import os
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from bench_report.errors import InputError
from bench_report.importer.formulas import Graph
from bench_report.importer.levels import find_scan_starts
from bench_report.importer.program import Output, program_text
from bench_report.text import printable


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help")


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"'{text}' must be NAME=VALUE")
    return name.strip(), value.strip()


def _mark_vpfloat(marker: type) -> None:
    """Some of icon4py's operators pass GT4Py's type check only in double, so its mixed precision will not do."""
    os.environ["FLOAT_PRECISION"] = "double"
    if importlib.util.find_spec("icon4py"):
        vars(importlib.import_module("icon4py.model.common.type_alias"))["vpfloat"] = marker


def _module(name: str) -> ModuleType:
    sys.dont_write_bytecode = True
    path = Path(name)
    is_file = path.suffix.lower() == ".py"
    if is_file and not path.is_file():
        raise InputError(f"there is no file '{name}'")
    sys.path.insert(0, str(path.parent.resolve() if is_file else Path.cwd()))
    try:
        if not is_file:
            return importlib.import_module(name)
        loader = importlib.machinery.SourceFileLoader("bench_imported", name)
        module = sys.modules[loader.name] = ModuleType(loader.name)
        module.__file__ = name
        loader.exec_module(module)
        return module
    except Exception as error:  # the user's code has run
        raise InputError(f"Python cannot import '{name}': {type(error).__name__}: {error}") from error


def import_operator(source: str, settings: Sequence[tuple[str, str]] = (), names: Sequence[str] = ()) -> str:
    """The text of the mesh program for MODULE:OPERATOR."""
    if not importlib.util.find_spec("gt4py"):
        raise InputError("this Python has no GT4Py. Run bench-import in the environment that has your operators")
    from gt4py.next.ffront.decorator import FieldOperator

    from bench_report.importer import operators

    module_name, _, name = source.rpartition(":")
    _mark_vpfloat(operators.VariablePrecision)
    with contextlib.redirect_stdout(sys.stderr):  # the program may go there
        module = _module(module_name or source)
    known = {key: value for key, value in vars(module).items() if isinstance(value, FieldOperator)}
    if name not in known:
        own = [key for key, value in known.items() if value.definition.__module__ == module.__name__]
        raise InputError(f"'{source}' names no field operator. After a colon, give one of: {', '.join(own or known)}")

    graph = Graph()
    results = operators.results_of(graph, known[name], dict(settings))
    names = names or [f"out{n}" for n in range(len(results))]
    if len(names) != len(results):
        raise InputError(f"--outputs has {len(names)} of the {len(results)} names that the results need")
    outputs = [Output(own, **vars(result)) for own, result in zip(names, results, strict=True)]
    find_scan_starts(graph, [output.node for output in outputs])

    heading = f"The field operator {name} of {Path(module_name).name}."
    reals = {node.name for node in graph.nodes if node.op == "param" and node.kind == "real"}
    if choices := ", ".join(f"{name}={value}" for name, value in settings if name not in reals):
        heading += f" {choices} may have chosen its branches, so import it again to change that."
    if made_up := reals - dict(settings).keys():
        heading += f" The values of {', '.join(sorted(made_up))} are made up."
    if graph.in_float32:
        heading += " Its casts to float32 only make a stored value vp, and do not round within a formula."
    return program_text(graph, outputs, textwrap.wrap(printable(heading), 118, break_long_words=False))


def _run(words: Sequence[str]) -> None:
    parser = _Parser(prog="bench-import", description="Writes a GT4Py field operator as a mesh program for bench_mpi.")
    parser.add_argument("source", metavar="MODULE:OPERATOR", help="the module may be the path of a .py file")
    parser.add_argument("--output", type=Path, metavar="FILE", help="the program (standard output)")
    parser.add_argument(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a scalar argument. Flags and whole numbers need one; a whole number may be levels or levels-N",
    )
    parser.add_argument(
        "--outputs", nargs="+", default=[], metavar="NAME,...", help="the results' names (out0, out1 and so on)"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace the program if it exists")
    options = parser.parse_args(words)
    output: Path | None = options.output
    if output and output.suffix.lower() == ".py":
        raise InputError(f"'{output}' would be no Python. End its name in .stencil")
    if output and output.exists() and not options.overwrite:
        raise InputError(f"'{output}' exists. Name another file, or add --overwrite")

    names = [name.strip() for word in options.outputs for name in word.split(",")]
    text = import_operator(options.source, options.set, names)
    if not output:
        print(text, end="")
        return
    output.write_text(text, encoding="utf-8")
    print("Wrote", printable(output))
    if "\nstage " in text:
        print("It has several stages. Within an operator GT4Py exchanges no halos, so measure it with --halo none.")


def main(words: Sequence[str] | None = None) -> int:
    try:
        _run(sys.argv[1:] if words is None else words)
    except (InputError, OSError) as error:
        print("bench-import:", "\n".join(map(printable, str(error).splitlines())), file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
