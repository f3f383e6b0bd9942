"""AIS sentences from a receiver on the network."""

import socket
import threading
from collections import deque
from urllib.parse import urlsplit

from vision_chart_assoc.util.errors import InputError

_RETRY_S = 2.0
_POLL_S = 0.25
_SILENT_S = 240.0
_MOST_LINES = 20_000
_LONGEST_LINE = 4096


class AisFeed:
    """Listens on `udp://address:port`, or connects to `tcp://host:port` and reconnects when that fails."""

    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            host, port = parts.hostname, parts.port
        except ValueError:
            host = port = None
        if not host or not port or parts.scheme not in ("udp", "tcp"):
            raise InputError(f"chart.ais_feed is {url!r}, and must be like udp://127.0.0.1:10110 or tcp://host:10110.")
        self._url = url
        self._address = host, port
        self._udp = parts.scheme == "udp"
        self._lines: deque[bytes] = deque(maxlen=_MOST_LINES)
        self._closing = threading.Event()
        self.fault = ""
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def take(self) -> bytes:
        """All that has come since the last call."""
        return b"\n".join(self._lines.popleft() for _ in range(len(self._lines)))

    def close(self) -> None:
        self._closing.set()
        self._thread.join(_RETRY_S)

    def _run(self) -> None:
        while not self._closing.is_set():
            try:
                with self._open() as connection:
                    self.fault = ""
                    self._receive(connection)
            except OSError as error:
                self.fault = f"{self._url}: {error}"
                self._closing.wait(_RETRY_S)

    def _open(self) -> socket.socket:
        if not self._udp:
            return socket.create_connection(self._address, _RETRY_S)
        host, _ = self._address
        listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_DGRAM)
        try:
            # A chart plotter on the same computer often listens to the same broadcast.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind(self._address)
        except OSError:
            listener.close()
            raise
        return listener

    def _receive(self, connection: socket.socket) -> None:
        connection.settimeout(_POLL_S)
        rest = b""
        silent_s = 0.0
        while not self._closing.is_set():
            try:
                data = connection.recv(65536)
            except TimeoutError:
                silent_s += _POLL_S
                if silent_s > _SILENT_S and not self._udp:  # A receiver that loses power never closes its end.
                    raise
                continue
            silent_s = 0.0
            if self._udp:
                data += b"\n"  # A datagram ends its last line.
            elif not data:
                raise ConnectionError("closed by the other end")
            *lines, rest = (rest[-_LONGEST_LINE:] + data).split(b"\n")
            self._lines.extend(lines)
