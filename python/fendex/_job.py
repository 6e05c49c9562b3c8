"""A job of the library, with keywords for its options."""

import atexit
import ctypes
import functools
import itertools
import os
import re
import signal
import tempfile
import threading
import warnings
import weakref
from collections.abc import Callable, Mapping
from typing import Any

from . import _core, _frames
from ._library import BAD_INPUT, DataWarning, NoticeCall, ProblemCall, TableCall, c, error_of

PROBLEMS_SHOWN = 3
SIGNAL_POLL_SECONDS = 0.05
TAKING_TABLES = ("exclude", "only")
RANKS = re.compile(rb"([1-9pnbrqk]{1,8}/){4}", re.IGNORECASE)

atexit.register(_core.recall)
os.register_at_fork(after_in_child=_core.forget_threads)


@functools.cache
def options_of(command: str) -> frozenset[str]:
    def rows(row_at: Callable[[int], Any]) -> list[Any]:
        return list(itertools.takewhile(bool, map(row_at, itertools.count())))

    about = next(each for each in rows(c.fendex_command_at) if each.contents.name == command.encode())
    taken = (each for each in rows(c.fendex_option_at) if c.fendex_command_takes(about, each))
    return frozenset(each.contents.name.decode() for each in taken)


def is_path(value: object) -> bool:
    return isinstance(value, (str, bytes, os.PathLike))


def could_name_a_file(value: Any) -> bool:
    word = value.encode(errors="replace") if isinstance(value, str) else value
    return isinstance(word, os.PathLike) or isinstance(word, bytes) and bool(word) and not RANKS.search(word)


def paths_in(value: object) -> list[object]:
    """A list is one of paths if it starts with a Path or with a file's name, or if nothing in it is like a FEN."""
    if not isinstance(value, (list, tuple)):
        return [value] * is_path(value)
    first = value[0] if value else None
    starts_with_path = isinstance(first, os.PathLike) or isinstance(first, str) and os.path.exists(first)
    return list(value) if starts_with_path or all(map(could_name_a_file, value)) else []


def word_of(value: Any) -> bytes:
    word = os.fsencode(value if is_path(value) else str(value))
    if b"\0" in word:
        raise ValueError("embedded null byte")
    return word


def explain(error: BaseException) -> str:
    return f"Parquet needs pyarrow: {error}" if isinstance(error, ImportError) else str(error) or repr(error)


class Tables:
    """Opens the job's tables and Parquet files when it comes to them."""

    def __init__(self, handle: int) -> None:
        self.handle = handle
        self.given: dict[bytes, object] = {}
        # Without a cycle, a table is let go as soon as its job is.
        opener = weakref.proxy(self)
        self.callback = TableCall(lambda _, name, into: opener.open(name, into))
        c.fendex_job_on_table(handle, self.callback, None)

    def add(self, table: object, option: str | None = None) -> None:
        name = f"the {option or 'input'} table".encode()
        name += b" %d" % len(self.given) * (name in self.given)
        self.given[name] = table
        c.fendex_job_add_table(self.handle, option and option.encode(), name)

    def needed(self, columns: list[str]) -> set[str]:
        is_named = any(name.lower() in ("fen", "epd", "movetext") for name in columns)
        if not is_named and c.fendex_job_needs_column(self.handle, None):
            return set(columns)
        return {name for name in columns if c.fendex_job_needs_column(self.handle, name.encode())}

    def open(self, name: bytes, into: int) -> None:
        try:
            if name in self.given:
                _core.move_stream(_frames.stream_of(self.given[name], self.needed), into)
            else:
                from . import _parquet

                _core.move_stream(_parquet.stream_of(name, self.needed), into)
        except BaseException as error:  # it cannot pass through C
            c.fendex_job_fail(self.handle, BAD_INPUT, b"cannot read %s: %s" % (name, os.fsencode(explain(error))))


class Job:
    def __init__(self, allowed: frozenset[str], options: Mapping[str, object], warn: Callable[[str], object]) -> None:
        self.handle: int = c.fendex_job_new() or 0
        self.owner = _core.own_job(self.handle)
        self.tables = Tables(self.handle)
        self.tell: Callable[[str], object] | None = None
        warn = guarded(self.handle, warn)
        self.on_notice = NoticeCall(lambda _, is_warning, text: is_warning and warn(text.decode(errors="replace")))
        c.fendex_job_on_notice(self.handle, self.on_notice, None)
        for keyword, value in options.items():
            name = keyword.rstrip("_").replace("_", "-")
            if name not in allowed:
                raise TypeError(f"unexpected keyword argument {keyword!r}")
            self.set(name, value)

    def listen(self, tell: Callable[[str], object] | None) -> None:
        """Tells of the first few unreadable records."""
        handle, count, self.tell = self.handle, itertools.count(1), tell

        def on_problem(_: object, problem: int) -> None:
            line = ctypes.create_string_buffer(1024)
            c.fendex_show_problem(problem, line, len(line))
            if next(count) == PROBLEMS_SHOWN or not tell:
                c.fendex_job_on_problem(handle, ProblemCall(0), None)
            if tell:
                guarded(handle, tell)(line.value.decode(errors="replace"))

        self.on_problem = ProblemCall(on_problem)
        c.fendex_job_on_problem(handle, self.on_problem, None)

    def end(self) -> None:
        """Counts the unreadable records, if not all were told of. A lent stream calls this after its last batch."""
        if self.tell and (count := c.fendex_job_rejections(self.handle)) > PROBLEMS_SHOWN:
            guarded(self.handle, self.tell)(f"{count:,} unreadable records were left out; rejects= gets them all")
        self.tell = None

    def add(self, path_or_table: object) -> None:
        for path in (paths := paths_in(path_or_table)):
            c.fendex_job_add_input(self.handle, word_of(path))
        if not paths:
            self.tables.add(path_or_table)

    def set(self, name: str, value: object) -> None:
        """True is a flag, and False and None set nothing."""
        if value is None or value is False or (isinstance(value, (list, tuple)) and not value and name != "only"):
            return
        if name in TAKING_TABLES and (paths := paths_in(value)):
            for path in paths:
                self.check(c.fendex_job_set(self.handle, name.encode(), word_of(path)))
        elif name in TAKING_TABLES:
            self.tables.add(value, name)
        elif isinstance(value, (list, tuple)):
            self.check(c.fendex_job_set(self.handle, name.encode(), b",".join(map(word_of, value))))
        else:
            self.check(c.fendex_job_set(self.handle, name.encode(), None if value is True else word_of(value)))

    def check(self, status: int) -> None:
        if status:
            raise error_of(status, c.fendex_job_error(self.handle))

    @staticmethod
    def heeds_ctrl_c() -> bool:
        """A lent stream asks this. The program's own handler may mean for the work to go on."""
        return signal.getsignal(signal.SIGINT) is signal.default_int_handler

    def run_to_file(self, command: str, folder: Any = None) -> Any:
        """Returns the command's output, in a file that has no name."""
        file = tempfile.TemporaryFile(buffering=0, dir=folder)
        try:
            self.set("output", f"/dev/fd/{file.fileno()}")
            self.run(lambda: c.fendex_job_run(self.handle, command.encode()))
        except BaseException:
            file.close()
            raise
        file.seek(0)
        return file

    def run(self, call: Callable[[], object]) -> None:
        """On a thread of its own, so that this one is free for Ctrl-C."""
        done = threading.Event()

        def work() -> None:
            call()
            c.fendex_job_commit(self.handle)
            done.set()

        threading.Thread(target=work).start()
        try:
            # A signal that another thread has taken does not end a wait.
            while not done.wait(SIGNAL_POLL_SECONDS):
                continue
        except BaseException:
            c.fendex_job_cancel(self.handle)
            done.wait()
            raise
        self.check(c.fendex_job_status(self.handle))


def guarded(handle: int, tell: Callable[[str], object]) -> Callable[[str], None]:
    """A warning that is set to be an error cannot pass through C, so it fails the job."""

    def call(message: str) -> None:
        try:
            tell(message)
        except BaseException as error:
            c.fendex_job_fail(handle, BAD_INPUT, os.fsencode(explain(error)))

    return call


def warn(message: str) -> None:
    warnings.warn(message, DataWarning, stacklevel=3)
