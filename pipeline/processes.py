"""How a process of erclab's starts, and how Ctrl-C, `kill` or a closed terminal stops it."""

import _thread
import gc
import os
import signal
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

TERMINATIONS = signal.SIGTERM, signal.SIGHUP


def start_lean() -> None:
    """Set up a process of our own, before it imports any large library.

    Those imports make objects too fast for Python's usual collecting of garbage. BLAS would start
    threads that our narrow matrices cannot use, and pydantic search every package for plugins.
    """
    gc.set_threshold(100_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, or another signal that asks for a stop."""

    def __init__(self, number: int) -> None:
        super().__init__()
        self.number = number


def exit_status(interrupt: KeyboardInterrupt) -> int:
    """What a shell gives for a process that the signal has ended."""
    return 128 + (interrupt.number if isinstance(interrupt, Interrupted) else signal.SIGINT)


@contextmanager
def terminations_as_interrupts() -> Iterator[None]:
    def interrupt(number: int, _: object) -> None:
        raise Interrupted(number)

    with _handling(_heeded_terminations(), interrupt):
        yield


@contextmanager
def deferred_interrupts(seconds: float) -> Iterator[list[int]]:
    """The signals received. After so many seconds, or a second Ctrl-C, it waits no longer."""
    received: list[int] = []
    # A solver that runs in this process does not work in slices.
    reminder = threading.Timer(seconds, _thread.interrupt_main)

    def note(number: int, _: object) -> None:
        if not received:
            reminder.start()
        elif number == signal.SIGINT:
            raise Interrupted(received[0])
        received.append(number)

    with _handling([signal.SIGINT, *_heeded_terminations()], note):
        try:
            yield received
        finally:
            reminder.cancel()


@contextmanager
def own_sigterm_kept() -> Iterator[None]:
    """Restore our handler after Ray's start, which sets one that exits with status 15."""
    with _handling([signal.SIGTERM], signal.getsignal(signal.SIGTERM)):
        try:
            yield
        except SystemExit as stop:
            if stop.code == signal.SIGTERM:
                raise Interrupted(signal.SIGTERM) from None
            raise


def _heeded_terminations() -> list[int]:
    """The signals to handle. One that is ignored, as under `nohup`, stays so."""
    return [number for number in TERMINATIONS if signal.getsignal(number) != signal.SIG_IGN]


@contextmanager
def _handling(numbers: Iterable[int], handler: Any) -> Iterator[None]:
    # Python lets only its main thread handle signals.
    in_main = threading.current_thread() is threading.main_thread()
    previous = {number: signal.signal(number, handler) for number in numbers if in_main}
    try:
        yield
    finally:
        for number, earlier in previous.items():
            signal.signal(number, earlier)
