"""An index that `fendex index` has built."""

import ctypes
import json
import os
import threading
import weakref
from typing import Any

from ._job import warn, word_of
from ._library import NOT_FOUND, Text, c, error_of

ALL_PLACES = 2**64 - 1


class Connection:
    def __init__(self, path: bytes) -> None:
        self.process, self.lock, self.handle = os.getpid(), threading.Lock(), ctypes.c_void_p()
        self.is_filtered, self.near = False, 0
        status = c.fendex_index_connect(path, self.handle)
        weakref.finalize(self, self.close_in, self.process, self.handle)
        if status:
            raise error_of(status, c.fendex_index_error(self.handle) if self.handle else b"")

    @staticmethod
    def close_in(process: int, handle: ctypes.c_void_p) -> None:
        """SQLite forbids any use of a connection that came through a fork, even closing it."""
        if os.getpid() == process:
            c.fendex_index_close(handle)


class Index:
    """A file or a folder of shards. It may be shared by threads, forked and pickled, and picks up an append."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = os.path.abspath(word_of(path))
        self._connection: Connection | None = Connection(self._path)

    def lookup(
        self, query: str | int, limit: int | None = None, *, where: str | None = None, near: int = 0
    ) -> dict[str, Any]:
        """As `fendex lookup --format json` answers a FEN, moves or an id. `limit` bounds the places."""
        if limit is not None and limit < 0:
            raise ValueError("limit must not be negative")
        if not 0 <= near <= 4:
            raise ValueError("near takes up to 4 squares")
        own = self._connection
        if own is None or own.process != os.getpid():
            own = self._connection = Connection(self._path)
        text = (f"{query % 2**64:016x}" if isinstance(query, int) else str(query)).encode(errors="replace")
        answer = Text()
        with own.lock:
            expression = word_of(where) if where else None
            if (where or own.is_filtered) and (status := c.fendex_index_filter(own.handle, expression)):
                raise error_of(status, c.fendex_index_error(own.handle))
            own.is_filtered = bool(where)
            if near != own.near and (status := c.fendex_index_near(own.handle, near)):
                raise error_of(status, c.fendex_index_error(own.handle))
            own.near = near
            status = c.fendex_index_answer(own.handle, text, len(text), ALL_PLACES if limit is None else limit, answer)
            if status > NOT_FOUND:
                raise error_of(status, c.fendex_index_error(own.handle))
            members = dict(json.loads(ctypes.string_at(answer.data, answer.size)))
        for doubt in members.get("warnings", []):
            warn(doubt)
        return members

    def close(self) -> None:
        """Lets go of the file until the next lookup."""
        self._connection = None

    def __enter__(self) -> "Index":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[type["Index"], tuple[bytes]]:
        return Index, (self._path,)
