"""Shows a long search's progress in the terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from induct.engine.budget import Progress


@contextmanager
def live_progress() -> Iterator[Callable[[Progress], None] | None]:
    """Draws nothing where the output is piped, or until the first event."""
    if not (sys.stdout.isatty() and sys.stderr.isatty()):
        yield None
        return
    with ExitStack() as stack:
        status: Any = None

        def draw(progress: Progress) -> None:
            from rich.console import Console
            from rich.text import Text

            nonlocal status
            status = status or stack.enter_context(Console(stderr=True).status(""))
            best = f", best so far {progress.best}" if progress.best else ""
            line = f"{progress.seconds:.1f} s, size {progress.size}, {progress.candidates:,} candidates{best}"
            status.update(Text(line, no_wrap=True, overflow="ellipsis"))

        yield draw
