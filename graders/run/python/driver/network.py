"""Sends the program's connections to the mock server, so that code written for a real server runs unmodified."""

import errno
import os
import socket
import ssl
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .channel import Run, emit, patch, stack_here
from .clock import is_alone

# Each remote host resolves to an address of its own, so that a connection still shows which one was meant.
_remote_addresses: dict[str, str] = {}
_awaited_ports: set[int] = set()


def _is_loopback(host: str) -> bool:
    return not host or host in Run.conditions["loopbackHosts"]


def _port_file(port: int) -> str:
    return os.path.join(Run.conditions["portsFolder"], str(port))


def _is_own_port(port: int) -> bool:
    """Whether the submission listens on a port. If a thread or a child may be about to, this waits for that once."""
    if port not in _awaited_ports and port not in Run.conditions["modelPorts"] and not is_alone():
        _awaited_ports.add(port)
        deadline = time.monotonic() + Run.conditions["maxListenWaitSeconds"]
        while not os.path.exists(_port_file(port)) and time.monotonic() < deadline:
            time.sleep(0.02)
    return os.path.exists(_port_file(port))


def _goes_to_mock(sock: socket.socket, address: Any) -> bool:
    """True for TCP to any server but the submission's own. Raises an error if the test case says that it is down."""
    if not isinstance(address, tuple) or sock.type != socket.SOCK_STREAM:
        return False
    host = next((name for name, given in _remote_addresses.items() if given == address[0]), str(address[0]).lower())
    port = address[1]
    if f"{host}:{port}" in Run.conditions["downAddresses"]:
        emit({"event": "refused", "host": f"[{host}]:{port}" if ":" in host else f"{host}:{port}"})
        raise ConnectionRefusedError(errno.ECONNREFUSED, "Connection refused")
    return not (_is_loopback(host) and _is_own_port(port))


def _resolve(host: Any, port: Any, family: int = 0, type: int = 0, proto: int = 0, flags: int = 0) -> list[Any]:
    name = (host.decode() if isinstance(host, bytes) else host or "").lower()
    if _is_loopback(name):
        address = {"localhost": "127.0.0.1", "": "0.0.0.0"}.get(name, name)
    else:
        address = _remote_addresses.setdefault(name, f"127.0.1.{len(_remote_addresses) + 1}")
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    return [(family, type or socket.SOCK_STREAM, proto, "", (address, int(port or 0)))]


def redirect_connections() -> None:
    connect, listen, setsockopt = socket.socket.connect, socket.socket.listen, socket.socket.setsockopt

    def connect_redirected(self: socket.socket, address: Any) -> None:
        if not _goes_to_mock(self, address):
            return connect(self, address)
        server = Run.conditions["server"]
        if os.name == "nt":
            return connect(self, ("127.0.0.1", server))
        # The caller's socket may be of another family, so a new one takes over its file descriptor.
        with socket.socket(socket.AF_UNIX if isinstance(server, str) else socket.AF_INET) as local:
            if isinstance(server, int):
                local.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            connect(local, server if isinstance(server, str) else ("127.0.0.1", server))
            os.dup2(local.fileno(), self.fileno(), inheritable=False)
        # This gives the new descriptor the blocking mode that the old one had.
        return self.settimeout(self.gettimeout())

    def connect_ex_redirected(self: socket.socket, address: Any) -> int:
        try:
            self.connect(address)
        except OSError as error:
            return error.errno or errno.EAGAIN
        return 0

    def listen_and_record_port(self: socket.socket, *backlog: int) -> None:
        listen(self, *backlog)
        if isinstance(self.getsockname(), tuple):
            os.close(os.open(_port_file(self.getsockname()[1]), os.O_CREAT))

    def set_option(self: socket.socket, *option: Any) -> None:
        # A socket that has become a Unix socket refuses the options of TCP.
        with suppress(OSError):
            setsockopt(self, *option)

    def nothing(*_args: Any, **_options: Any) -> None:
        """Replaces certificate loading, which is slow and is not needed without TLS."""

    patch(socket, getaddrinfo=_resolve)
    patch(socket.socket, connect=connect_redirected, connect_ex=connect_ex_redirected, listen=listen_and_record_port)
    patch(socket.socket, setsockopt=set_option)
    patch(socket.socket, send=_reporting(socket.socket.send), sendall=_reporting(socket.socket.sendall))
    patch(ssl.SSLContext, load_verify_locations=nothing, set_default_verify_paths=nothing)
    patch(ssl.SSLContext, wrap_socket=lambda _context, sock, *_, **options: _skip_tls(sock, **options))


def _skip_tls(stream: Any, *_args: Any, **options: Any) -> Any:
    emit({"event": "secured", "host": str(options.get("server_hostname"))})
    return stream


def _reporting(send: Callable[..., Any], position: int = 0) -> Callable[..., Any]:
    """Reports the learner's stack each time that a request is sent. `position` is that of the data's argument."""

    def send_reported(self: Any, *args: Any) -> Any:
        if bytes(args[position][:5]) == b"POST ":
            emit({"event": "sending", "stack": stack_here()})
        return send(self, *args)

    return send_reported


def patch_network_library(name: str, module: Any) -> None:
    """Patches a newly imported library that does TLS itself, or that connects without the socket's own methods."""

    async def start_tls_async(stream: Any, *_args: Any, **options: Any) -> Any:
        return _skip_tls(stream, **options)

    if name.startswith("httpcore") and name.endswith("._backends.sync"):
        patch(module.SyncStream, start_tls=_skip_tls)
    elif name.startswith("httpcore") and name.endswith("._backends.anyio"):
        patch(module.AnyIOStream, start_tls=start_tls_async)
    elif name == "asyncio.windows_events":
        connect = module.IocpProactor.connect

        def connect_redirected(self: Any, sock: socket.socket, address: Any) -> Any:
            mock = ("127.0.0.1", Run.conditions["server"])
            return connect(self, sock, mock if _goes_to_mock(sock, address) else address)

        patch(module.IocpProactor, connect=connect_redirected, send=_reporting(module.IocpProactor.send, 1))
