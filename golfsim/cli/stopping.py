"""A second Ctrl-C ends any command.

Python acts on a signal only between bytecodes of the main thread, so it cannot stop compiled code that never returns.
But it can write each signal to a socket at once, and another thread can listen there.
"""

import os
import signal
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from golfsim.cli.output import INTERRUPTED

_ONE_PRESS = 0.05  # seconds. Some tools send a signal to a process and then to its group
_SHOW_CURSOR = b"\x1b[?25h\n"  # which a progress bar hides
_LAST_WORDS = (
    b"Stopped by a second Ctrl-C. If the first did nothing, the likely cause is an endless loop in an agent: "
    b"a compiled agent cannot be interrupted in mid-move.\n"
)

_ending = threading.Lock()


@contextmanager
def ending_on_second_press() -> Iterator[None]:
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    previous = signal.set_wakeup_fd(sender.fileno(), warn_on_full_buffer=False)
    threading.Thread(target=_listen, args=[receiver], daemon=True).start()
    try:
        yield
    finally:
        # Python would wait for them as it exits, when nothing listens any more.
        try:
            for thread in threading.enumerate():
                if thread.name.startswith("golfsim chunks"):
                    thread.join()
        except KeyboardInterrupt:
            _end()
        signal.set_wakeup_fd(previous)
        sender.close()


def _listen(receiver: socket.socket) -> None:
    first_press = None
    with receiver:
        while number := receiver.recv(1):
            if number[0] != signal.SIGINT:
                continue
            first_press = first_press or time.monotonic()
            if time.monotonic() - first_press > _ONE_PRESS:
                _end()


def _end() -> None:
    with _ending:  # which is never released, so that only one thread speaks
        try:
            os.write(2, _SHOW_CURSOR * os.isatty(2) + _LAST_WORDS)
        finally:
            os._exit(INTERRUPTED)  # every file is written whole or not at all, so nothing is lost
