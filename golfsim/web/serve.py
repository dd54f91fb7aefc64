"""`serve`: opening the page to this computer, or to the local network."""

import errno
import io
import ipaddress
import logging
import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import TYPE_CHECKING

import psutil
import segno

from golfsim.errors import GolfError, checked_flag, option, whole_number

if TYPE_CHECKING:
    import uvicorn

DEFAULT_PORT = 8018
_LOOPBACK = "127.0.0.1"
_SECONDS_TO_STOP = 2


def serve(
    *, port: int = DEFAULT_PORT, lan: bool = False, open_browser: bool = True, show: Callable[[str], None] = print
) -> None:
    """Serves the page for following a real game, playing and reviewing, until Ctrl-C.

    Args:
        port: 0 takes any that is free.
        lan: Whether other devices on the local network may open it, with a token that is new at each start.
        open_browser: Whether to open the page here.
        show: Given text, shows it.
    """
    port = whole_number("port", port, 0, 65_535)
    open_browser = checked_flag("open_browser", open_browser)
    token = secrets.token_urlsafe(16) if checked_flag("lan", lan) else None
    addresses = _network_addresses() if lan else []
    with _listen("0.0.0.0" if lan else _LOOPBACK, port) as listener:
        import uvicorn  # only now, so that a mistake does not wait for Numba

        from golfsim.web.app import make_app
        from golfsim.web.warmup import warm_up

        app = make_app([_LOOPBACK, "localhost", *addresses], token)
        ending = f":{listener.getsockname()[1]}/" + (f"?token={token}" if token else "")
        here = f"http://{_LOOPBACK}{ending}"
        show(f"Golf is at {here}")
        if lan:
            show(_invitation([f"http://{address}{ending}" for address in addresses]))
        show("Press Ctrl-C to stop. Games are kept on this computer, and carry on at the next start.")
        threading.Thread(target=warm_up, daemon=True).start()
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[here], daemon=True).start()
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=_SECONDS_TO_STOP)
        _run_until_interrupted(uvicorn.Server(config), listener)


def _run_until_interrupted(server: "uvicorn.Server", listener: socket.socket) -> None:
    """On a thread of its own, since in a notebook this one already has an event loop."""
    with _quiet_once_stopping(server), ThreadPoolExecutor(1) as pool:
        serving = pool.submit(server.run, [listener])
        try:
            while not wait([serving], timeout=0.2).done:  # Windows delivers Ctrl-C only between waits
                pass
            serving.result()
        finally:
            server.should_exit = True


@contextmanager
def _quiet_once_stopping(server: "uvicorn.Server") -> Iterator[None]:
    """A search that is under way is cut off then, which uvicorn would report as a crash."""

    def is_serving(_: logging.LogRecord) -> bool:
        return not server.should_exit

    log = logging.getLogger("uvicorn.error")
    log.addFilter(is_serving)
    try:
        yield
    finally:
        log.removeFilter(is_serving)


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port))
    except OSError as error:
        cause = "is in use, perhaps by another golfsim serve" if error.errno == errno.EADDRINUSE else "cannot be used"
        raise GolfError(f"Port {port} {cause}.", "Choose another with " + option("port") + ".") from None
    # Connections inherit this. Without it, a reply's body waits 40 ms for its head to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _network_addresses() -> list[str]:
    """This computer's, with those of a typical home network first."""
    running = {name for name, state in psutil.net_if_stats().items() if state.isup}
    addresses = [
        ipaddress.IPv4Address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in running and entry.family == socket.AF_INET
    ]
    reachable = [str(address) for address in addresses if not (address.is_loopback or address.is_link_local)]
    return sorted(reachable, key=lambda address: (not address.startswith("192.168."), not address.startswith("10.")))


def _invitation(links: list[str]) -> str:
    if not links:
        return "This computer is on no network, so no other device can reach it. Join one, and start again."
    code = io.StringIO()
    segno.make_qr(links[0]).terminal(out=code, compact=True)
    others = "".join(f"\nOr try {link}" for link in links[1:])
    return f"On a phone on the same network, scan this or open {links[0]}{others}\n\n{code.getvalue()}"
