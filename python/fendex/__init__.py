"""Exact keys for chess positions, and fast removal of duplicates from lists, data frames and files.

Options are those of the command line, as keywords: `symmetry="flip"`, `max_ply=20`, `strict=True`, `from_="pgn"`.
"""

import ctypes
import mmap
from collections.abc import Sequence
from typing import Any, TypeVar, cast, overload

from . import _core, _frames, _job
from ._frames import Stream
from ._index import Index
from ._library import BITBOARDS, DataWarning, Error, KeyResult, Unreadable, UsageError, c, error_of

__all__ = ["DataWarning", "Error", "Index", "Stream", "Unreadable", "UsageError"]
__all__ += ["bitboards", "dedup", "key", "keys", "read"]
__version__: str = c.fendex_version().decode()

_Data = TypeVar("_Data")
_KEY_OPTIONS = frozenset(["ep", "chess960", "standard", "ignore", "symmetry", "threads"])
_FOR_PROGRAM_ALONE = {
    "help",
    "version",
    "quiet",
    "output",
    "to",
    "castling",
    "fix",
    "mark",
    "cut",
    "removed",
    "holdout",
    "holdout-share",
}


def key(
    fen: str,
    *,
    ep: str = "legal",
    chess960: bool = False,
    ignore: str | Sequence[str] = (),
    symmetry: str | None = None,
) -> str:
    """A FEN of four fields that is equal exactly for equal positions. Raises Unreadable."""
    if not isinstance(fen, str):
        raise TypeError(f"key() takes a str, not {type(fen)}")
    ignored = ignore if isinstance(ignore, str) else ",".join(ignore)
    rules = f"ep={ep} chess960={int(chess960)} ignore={ignored or 'none'} symmetry={symmetry or 'none'}"
    text, result = fen.encode(errors="replace"), KeyResult()
    if status := c.fendex_key(text, len(text), rules.encode(), result):
        raise error_of(status, result.message)
    return str(result.key, "ascii")


@overload
def keys(column: list[str] | list[str | None], **options: object) -> list[str | None]: ...


@overload
def keys(column: Any, **options: object) -> Any: ...


def keys(column: Any, **options: object) -> Any:
    """The key of each FEN, or null where it is unreadable, in a column of the same kind.

    It takes key()'s options, `standard` and `threads`.
    """

    if hasattr(column, "columns") or not (_frames.can_take_rows(column) or hasattr(column, "__arrow_c_stream__")):
        raise TypeError(f"keys() takes a list, or one column of pyarrow, Polars or pandas, not {type(column)}")

    jobs: list[_job.Job] = []

    def start() -> object:
        jobs[:] = [job := _job.Job(_KEY_OPTIONS, options, _job.warn)]
        fens, made = _frames.stream_of(column), _core.new_stream()
        job.check(c.fendex_keys_stream(job.handle, _core.address(fens), _core.address(made)))
        return _core.lend(made, job.handle, job)

    try:
        return _frames.column_like(column, Stream(start))
    except Exception:
        # Another library may have wrapped the job's failure in an exception of its own.
        for job in jobs:
            job.check(c.fendex_job_status(job.handle))
        raise


def bitboards(column: Any, *, threads: int | None = None) -> memoryview:
    """For each FEN, 12 unsigned 64-bit integers: the squares of PNBRQKpnbrqk, with a1 as bit 0.

    An unreadable row is all zeros. numpy.asarray() and torch.frombuffer() take the result without a copy.
    """
    if hasattr(column, "columns") or not _frames.can_take_rows(column):
        raise TypeError(f"bitboards() takes a list, or one column of pyarrow, Polars or pandas, not {type(column)}")
    job = _job.Job(_KEY_OPTIONS, {"threads": threads}, _job.warn)
    fens, rows = _frames.stream_of(column), len(column)
    # Unlike a bytearray's, these pages are first touched by the threads that fill them.
    memory = mmap.mmap(-1, max(rows, 1) * BITBOARDS * 8, mmap.MAP_PRIVATE)
    start = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    job.run(lambda: c.fendex_bitboards(job.handle, _core.address(fens), start, rows))
    return memoryview(memory).cast("Q", (max(rows, 1), BITBOARDS))[:rows]


def dedup(table: _Data, **options: object) -> _Data:
    """One row for each position, with every column, in a table of the same kind.

    Unreadable rows stay, with a DataWarning, unless `skip_bad` is set. `exclude` and `only` take a path or a table.
    With `fill`, `keep="mean"` or a list of `columns`, the rows are made anew, and unreadable ones are left out.
    """
    if not _frames.can_take_rows(table):
        whole = _frames.gather(table)
        return cast(_Data, _frames.stream_like(table, dedup(whole, **options)))
    is_anew = options.get("fill") or options.get("keep") == "mean" or options.get("columns") not in (None, "all")
    options["columns"] = is_anew and (options.get("columns") or "all") or None
    doubts: list[str] = []
    problems: list[str] = []
    job = _job.Job(_job.options_of("dedup") - _FOR_PROGRAM_ALONE, options, doubts.append)
    job.listen(problems.append)
    job.tables.add(table)
    _core.expect_rows(job.handle, len(cast(Any, table)))
    if is_anew:
        _core.write_packed(job.handle, False)
    job.set("row-numbers", not is_anew)
    with job.run_to_file("dedup", options.get("tmp")) as rows:
        if is_anew:
            kept = _frames.table_like(table, Stream(lambda: _frames.stream_of_packed(rows)))
        else:
            kept = _frames.take_rows(table, rows.read())
    if (count := c.fendex_job_rejections(job.handle)) and not options.get("skip_bad"):
        doubts.append(f"{count:,} unreadable row{'s' * (count > 1)}: " + "; ".join(problems))
    for doubt in doubts:
        _job.warn(doubt)
    return cast(_Data, kept)


def read(*inputs: object, batch_size: int | None = None, **options: object) -> Stream:
    """The records of files, folders or a table, in any form: fen, score, mate, result, move, label and ply.

    Iterate over it for pyarrow's batches, of which all but the last have `batch_size` rows.
    """
    of_convert = _job.options_of("convert") - _FOR_PROGRAM_ALONE - {"fill"}

    def prepare() -> _job.Job:
        job = _job.Job(of_convert, options, _job.warn)
        job.set("batch-size", batch_size)
        job.listen(None if options.get("skip_bad") else _job.warn)
        for each in inputs:
            job.add(each)
        return job

    def read_as_consumed() -> object:
        job, records = prepare(), _core.new_stream()
        job.check(c.fendex_records_stream(job.handle, _core.address(records)))
        return _core.lend(records, job.handle, job)

    def read_all_first() -> object:
        _core.write_packed((job := prepare()).handle, True)
        rows = _frames.Closing(job.run_to_file("convert", options.get("tmp")))
        job.end()
        job.check(c.fendex_job_status(job.handle))
        return _frames.stream_of_packed(rows, batch_size or 0)

    if not inputs:
        raise TypeError("read() needs an input")
    read_as_consumed()  # so that a wrong option or a missing file is raised here
    given = {name.replace("_", "-") for name, value in options.items() if value is not None and value is not False}
    return Stream(read_all_first if given & (of_convert - _job.options_of("check")) else read_as_consumed)
