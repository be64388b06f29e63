"""Patches sockets, TLS, sleep and breakpoints, so that a script written for a real server runs here unmodified."""

import errno
import os
import socket
import ssl
import sys
import threading
import time
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

from channel import emit, stack_here

MOCK_SERVER = os.environ["TOOLGRADE_SERVER"]
MAX_SLEEP_SECONDS = 0.002
# What a host's name resolves to when a server is down. Neither is ever really connected to.
DOWN_IP_ADDRESS, UP_IP_ADDRESS = "127.0.0.2", "127.0.0.3"


class Conditions:
    """What the current run's case asks for. See `LoadCommand` in protocol.ts."""

    down_addresses: Sequence[str] = ()
    keeps_sleeps = False


_down_hosts_by_port: dict[int, str] = {}


def _is_down(host: Any, port: Any) -> bool:
    return f"{host}:{port}".lower() in Conditions.down_addresses


def _refuse_if_down(address: Any) -> None:
    if not isinstance(address, tuple):
        return
    host, port = address[:2]
    host = str(_down_hosts_by_port.get(port, host) if host == DOWN_IP_ADDRESS else host)
    if _is_down(host, port):
        emit({"event": "refused", "host": f"[{host}]:{port}" if ":" in host else f"{host}:{port}"})
        raise ConnectionRefusedError(errno.ECONNREFUSED, "Connection refused")


def apply_patches() -> None:
    _redirect_sockets()
    _report_request_origins()
    _skip_sleeps_and_breakpoints()
    _patch(os, get_terminal_size=lambda *_: os.terminal_size((80, 24)))


def _patch(owner: Any, **replacements: Any) -> None:
    for name, replacement in replacements.items():
        setattr(owner, name, replacement)


def _redirect_sockets() -> None:
    """Redirects every connection to the mock server, whatever its address, and turns TLS off."""
    connect, setsockopt, socketpair = socket.socket.connect, socket.socket.setsockopt, socket.socketpair
    pairing = threading.local()

    def connect_to_mock(self: socket.socket, address: Any) -> None:
        if getattr(pairing, "in_progress", False):
            return connect(self, address)
        _refuse_if_down(address)
        if MOCK_SERVER.isdigit():
            return connect(self, ("127.0.0.1", int(MOCK_SERVER)))
        # The caller has already created a TCP socket, so a Unix socket takes over its file descriptor.
        with socket.socket(socket.AF_UNIX) as local:
            connect(local, MOCK_SERVER)
            os.dup2(local.fileno(), self.fileno(), inheritable=False)
        return self.settimeout(self.gettimeout())

    def set_option(self: socket.socket, level: int, *option: Any) -> None:
        if MOCK_SERVER.isdigit() or level != socket.IPPROTO_TCP:
            setsockopt(self, level, *option)

    def resolve(host: Any, port: Any, *_args: Any, **_options: Any) -> list[Any]:
        name, number = host.decode() if isinstance(host, bytes) else host, int(port or 0)
        is_down = _is_down(name, number)
        if is_down:
            _down_hosts_by_port[number] = name
        # The usual address is not 127.0.0.1 if a server there is down, since only the name tells the two apart.
        usual = UP_IP_ADDRESS if _is_down("127.0.0.1", number) else "127.0.0.1"
        return [
            (
                socket.AF_INET,
                socket.SOCK_STREAM,
                socket.IPPROTO_TCP,
                "",
                (DOWN_IP_ADDRESS if is_down else usual, number),
            )
        ]

    def connect_for_code(self: socket.socket, address: Any) -> int:
        try:
            self.connect(address)
        except ConnectionRefusedError:
            return errno.ECONNREFUSED
        return 0

    def nothing(*_args: Any, **_options: Any) -> None:
        """Replaces certificate loading, which is slow and is not needed without TLS."""

    def pair(*args: Any, **options: Any) -> Any:
        """On Windows, socketpair() connects one socket to the other. That connection must not be redirected."""
        pairing.in_progress = True
        try:
            return socketpair(*args, **options)
        finally:
            pairing.in_progress = False

    _patch(socket, getaddrinfo=resolve, socketpair=pair)
    _patch(socket.socket, connect=connect_to_mock, connect_ex=connect_for_code, setsockopt=set_option)
    _patch(ssl.SSLContext, load_verify_locations=nothing, set_default_verify_paths=nothing)
    _patch(
        ssl.SSLContext,
        wrap_socket=lambda _context, sock, *_, **options: _skip_tls(options.get("server_hostname"), sock),
    )


def _skip_tls(host: Any, stream: Any) -> Any:
    emit({"event": "secured", "host": str(host)})
    return stream


def patch_library(name: str, module: Any) -> None:
    """Patches a newly imported library that bypasses the socket patches: httpcore (under httpx), or Windows asyncio."""

    def start_tls(stream: Any, *_args: Any, **options: Any) -> Any:
        return _skip_tls(options.get("server_hostname"), stream)

    async def start_tls_async(stream: Any, *_args: Any, **options: Any) -> Any:
        return start_tls(stream, **options)

    if name.startswith("httpcore") and name.endswith("._backends.sync"):
        _patch(module.SyncStream, start_tls=start_tls)
    elif name.startswith("httpcore") and name.endswith("._backends.anyio"):
        _patch(module.AnyIOStream, start_tls=start_tls_async)
    elif name == "asyncio.windows_events":
        _redirect_proactor(module.IocpProactor)


def _redirect_proactor(proactor: Any) -> None:
    """Redirects the Windows event loop, which connects and sends without calling the socket's own methods."""
    connect, send = proactor.connect, proactor.send

    def connect_to_mock(self: Any, sock: socket.socket, address: Any) -> Any:
        _refuse_if_down(address)
        return connect(self, sock, ("127.0.0.1", int(MOCK_SERVER)))

    def send_reported(self: Any, sock: socket.socket, data: Any, *flags: Any) -> Any:
        _report_request(data)
        return send(self, sock, data, *flags)

    _patch(proactor, connect=connect_to_mock, send=send_reported)


def _report_request(data: Any) -> None:
    if bytes(data[:5]) == b"POST ":
        emit({"event": "sending", "stack": stack_here()})


def _report_request_origins() -> None:
    """Reports the learner's stack each time that a request is sent."""

    def reporting(send: Callable[..., Any]) -> Callable[..., Any]:
        def send_reported(self: socket.socket, data: Any, *flags: Any) -> Any:
            _report_request(data)
            return send(self, data, *flags)

        return send_reported

    _patch(socket.socket, send=reporting(socket.socket.send), sendall=reporting(socket.socket.sendall))


def _skip_sleeps_and_breakpoints() -> None:
    """Shortens time.sleep(), and makes breakpoint() raise an exception, since nobody is there to use a debugger."""
    sleep = time.sleep

    def pause(seconds: float) -> None:
        # If another thread is running, the script may be sleeping to wait for it, so the sleep is kept.
        is_kept = Conditions.keeps_sleeps or threading.active_count() > 1
        sleep(seconds if is_kept else min(seconds, MAX_SLEEP_SECONDS))

    def stop(*_args: Any, **_options: Any) -> None:
        raise import_module("bdb").BdbQuit

    _patch(time, sleep=pause)
    _patch(sys, breakpointhook=stop)
