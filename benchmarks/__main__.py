"""Run the topics and print one table."""

import argparse
import os
import pkgutil
import platform
import sys
from collections.abc import Callable, Iterable
from importlib import import_module

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

import benchmarks
from benchmarks.harness import Row, figure, use_cpu_time

COLUMNS = ("Work", "Against", "Measured", "Target", "Detail")


def topics(names: Iterable[str]) -> dict[str, Callable[[], Iterable[Row]]]:
    modules = {name: import_module(f"benchmarks.{name}") for name in names}
    return {name: module.measure for name, module in modules.items() if hasattr(module, "measure")}


def cells(row: Row) -> tuple[str, ...]:
    measured = "not measured" if row.value is None else figure(row.value) + row.unit
    target = ""
    if row.target is not None:
        target = f"{'≤' if row.at_most else '≥'} {figure(row.target)}{row.unit}"
    return row.work, row.against, measured, target + " MISSED" * row.missed, row.detail


def main() -> int:
    found = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    found.remove("__main__")
    parser = argparse.ArgumentParser("python -m benchmarks", description=benchmarks.__doc__)
    parser.add_argument("topic", nargs="*", help="by default, all")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, on a busy machine")
    parser.add_argument("--markdown", action="store_true", help="print a table for the docs")
    options = parser.parse_args()
    chosen = topics(name for name in options.topic or found if name in found)
    if unknown := set(options.topic) - set(chosen):
        parser.error(f"no topic {', '.join(unknown)}; there are {', '.join(topics(found))}")
    if options.cpu:
        use_cpu_time()

    progress, rows, failed = Console(stderr=True, markup=False, highlight=False), [], False
    for name, measure in chosen.items():
        try:
            for row in measure():
                rows.append(row)
                progress.print(f"{name}: {' | '.join(cells(row)[:3])}", style="dim")
        except Exception as error:  # one broken topic should not cost the others' results
            progress.print_exception()
            rows.append(Row(name, "", None, detail=f"failed: {error!r}"))
            failed = True

    table = Table(*COLUMNS, box=box.MARKDOWN if options.markdown else box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*map(Text, cells(row)), style="red" if row.missed else None)
    console = Console(width=1000 if options.markdown or not sys.stdout.isatty() else None)
    console.print(table)
    console.print(
        f"{sum(row.missed for row in rows)} of {len(rows)} missed. {os.cpu_count()} cores, "
        f"{platform.machine()} {platform.system()}, Python {platform.python_version()}, "
        f"{'CPU' if options.cpu else 'wall'} time.",
        highlight=False,
    )
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
