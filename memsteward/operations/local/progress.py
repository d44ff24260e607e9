"""Tells the operator what is happening, on stderr: stdout belongs to the command's result."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rich.console import Console
from rich.text import Text


def say(message: str) -> None:
    # A closed terminal must not keep the launcher from stopping what it started.
    with suppress(OSError):
        print(message, file=sys.stderr, flush=True)


@contextmanager
def step(title: str) -> Iterator[None]:
    console = Console(stderr=True)
    if not console.is_interactive:
        say(f"{title}...")
        yield
        return
    with console.status(Text(title)):
        yield
    console.print(Text.assemble(("✓ ", "green"), title))
