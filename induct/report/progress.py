"""Shows a long search's progress in the terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from induct.driver.budget import Progress
from induct.report.plain_text import plain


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
            if status is None:
                console = Console(stderr=True)
                status = stack.enter_context(
                    console.status("", spinner="line" if console.options.ascii_only else "dots")
                )
            best = f", best so far {progress.best}" if progress.best else ""
            line = f"{progress.seconds:.1f} s, size {progress.size}, {progress.candidates:,} candidates{best}"
            # It is spelled out first, so that it is cut at its true width.
            status.update(Text(plain(line, status.console.encoding), no_wrap=True, overflow="crop"))

        yield draw
