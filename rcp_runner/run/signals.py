"""Turns signals into requests to stop."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


class Stopped(BaseException):
    """Raised to stop at once. Like KeyboardInterrupt, it is no error."""


class StopRequests:
    """A first signal lets matches finish: for `grace` seconds or, after Ctrl-C, until another."""

    def __init__(self) -> None:
        self.signal: signal.Signals | None = None
        self.grace = math.inf
        self.playing = False
        """While this is false there is nothing to finish, so a signal raises `Stopped`."""
        self._deadline = math.inf

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._deadline

    @property
    def by_user(self) -> bool:
        return self.signal == signal.SIGINT

    def raise_if_due(self) -> None:
        if self.is_due:
            raise Stopped

    @contextmanager
    def listening(self) -> Iterator[None]:
        numbers = [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1]
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As under nohup.
            numbers.append(signal.SIGHUP)
        if threading.current_thread() is not threading.main_thread():
            numbers = []
        before = {number: signal.signal(number, self._receive) for number in numbers}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def _receive(self, number: int, _frame: FrameType | None) -> None:
        first = self.signal is None
        self.signal = self.signal or signal.Signals(number)
        if number != signal.SIGINT:
            self._deadline = min(self._deadline, time.monotonic() + self.grace)
        elif not first:
            self._deadline = 0
        if first and not self.playing:
            raise Stopped
