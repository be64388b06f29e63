"""Bends the process so that a script written for a real server runs here unmodified."""

import os
import socket
import ssl
import sys
import threading
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

from channel import emit, stack_here

ENDPOINT = os.environ["TOOLGRADE_SERVER"]
LONGEST_PAUSE = 0.002


def confine() -> None:
    _steer()
    _report_senders()
    _need_no_person()


def _patch(owner: Any, **replacements: Any) -> None:
    for name, replacement in replacements.items():
        setattr(owner, name, replacement)


def _steer() -> None:
    """Whatever address a script dials, with or without TLS, it reaches the endpoint in the clear."""
    connect, setsockopt, socketpair = socket.socket.connect, socket.socket.setsockopt, socket.socketpair
    pairing = threading.local()

    def dial(self: socket.socket, address: Any) -> None:
        if getattr(pairing, "is_under_way", False):
            return connect(self, address)
        if ENDPOINT.isdigit():
            return connect(self, ("127.0.0.1", int(ENDPOINT)))
        # The caller has made a TCP socket already, so a local one takes over its descriptor.
        with socket.socket(socket.AF_UNIX) as local:
            connect(local, ENDPOINT)
            os.dup2(local.fileno(), self.fileno(), inheritable=False)
        return self.settimeout(self.gettimeout())

    def set_option(self: socket.socket, level: int, *option: Any) -> None:
        if ENDPOINT.isdigit() or level != socket.IPPROTO_TCP:
            setsockopt(self, level, *option)

    def resolve(host: Any, port: Any, *_args: Any, **_options: Any) -> list[Any]:
        return [(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP, "", ("127.0.0.1", int(port or 0)))]

    def nothing(*_args: Any, **_options: Any) -> None:
        """Reading certificates is slow, and none is ever checked."""

    def pair(*args: Any, **options: Any) -> Any:
        """Windows makes a pair of sockets, as every event loop needs, by having one dial the other."""
        pairing.is_under_way = True
        try:
            return socketpair(*args, **options)
        finally:
            pairing.is_under_way = False

    _patch(socket, getaddrinfo=resolve, socketpair=pair)
    _patch(socket.socket, connect=dial, connect_ex=lambda self, to: self.connect(to) or 0, setsockopt=set_option)
    _patch(ssl.SSLContext, load_verify_locations=nothing, set_default_verify_paths=nothing)
    _patch(
        ssl.SSLContext,
        wrap_socket=lambda _context, sock, *_, **options: _stay_clear(options.get("server_hostname"), sock),
    )


def _stay_clear(host: Any, stream: Any) -> Any:
    emit({"event": "secured", "host": str(host)})
    return stream


def steer_library(name: str, module: Any) -> None:
    """Steers a library that has just been imported. The clients' httpx has TLS of its own, in a core with two names."""

    def start_tls(stream: Any, *_args: Any, **options: Any) -> Any:
        return _stay_clear(options.get("server_hostname"), stream)

    async def start_tls_async(stream: Any, *_args: Any, **options: Any) -> Any:
        return start_tls(stream, **options)

    if name.startswith("httpcore") and name.endswith("._backends.sync"):
        _patch(module.SyncStream, start_tls=start_tls)
    elif name.startswith("httpcore") and name.endswith("._backends.anyio"):
        _patch(module.AnyIOStream, start_tls=start_tls_async)
    elif name == "asyncio.windows_events":
        _steer_proactor(module.IocpProactor)


def _steer_proactor(proactor: Any) -> None:
    """On Windows, an event loop dials and sends by calls to the system that go round the socket's own methods."""
    connect, send = proactor.connect, proactor.send

    def dial(self: Any, sock: socket.socket, _address: Any) -> Any:
        return connect(self, sock, ("127.0.0.1", int(ENDPOINT)))

    def send_reported(self: Any, sock: socket.socket, data: Any, *flags: Any) -> Any:
        _report_request(data)
        return send(self, sock, data, *flags)

    _patch(proactor, connect=dial, send=send_reported)


def _report_request(data: Any) -> None:
    if bytes(data[:5]) == b"POST ":
        emit({"event": "sending", "stack": stack_here()})


def _report_senders() -> None:
    """Says from which line each request is sent."""

    def reporting(send: Callable[..., Any]) -> Callable[..., Any]:
        def send_reported(self: socket.socket, data: Any, *flags: Any) -> Any:
            _report_request(data)
            return send(self, data, *flags)

        return send_reported

    _patch(socket.socket, send=reporting(socket.socket.send), sendall=reporting(socket.socket.sendall))


def _need_no_person() -> None:
    """Nobody watches a pause, and nobody is there to drive a debugger."""
    sleep = time.sleep

    def pause(seconds: float) -> None:
        # With another thread at work, a pause may be how the script waits for it.
        sleep(seconds if threading.active_count() > 1 else min(seconds, LONGEST_PAUSE))

    def stop(*_args: Any, **_options: Any) -> None:
        raise import_module("bdb").BdbQuit

    _patch(time, sleep=pause)
    _patch(sys, breakpointhook=stop)
