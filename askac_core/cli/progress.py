"""The progress bar. It goes to stderr, and only to a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

Show = Callable[[str, int, int], None]  # is given a label, how much is done, and of how much


@contextmanager
def progress_bar() -> Iterator[Show]:
    """Show a bar, and give the function that moves it."""
    console = Console(stderr=True)
    label_column = TextColumn("{task.description}", markup=False)
    columns = label_column, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Starting (kernels compile on first use)", total=None)

        def show(label: str, done: int, total: int) -> None:
            bar.update(task, description=label, completed=done, total=total)

        yield show
