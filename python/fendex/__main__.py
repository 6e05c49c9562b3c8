"""The command line, with Parquet as one more form in and out."""

import contextlib
import ctypes
import itertools
import os
import sys
import tempfile
import threading
from collections.abc import Iterator

from . import _core
from ._job import Tables, explain
from ._library import BAD_INPUT, OK, Error, ProgramHost, RunCall, SetCall, c

RECORD_OUTPUTS = ("output", "holdout", "removed")


def is_parquet_name(path: bytes) -> bool:
    return path.lower().endswith((b".parquet", b".pq"))


def is_parquet(path: bytes) -> bool:
    if not os.path.isfile(path) or path.startswith(b"/dev/"):
        return False
    with open(path, "rb") as file:
        return path.endswith(b".parquet") or file.read(5) == b"PAR1\x15"


class Program:
    """The C program does all but the files: it is given a descriptor in place of each that is to be Parquet."""

    def __init__(self) -> None:
        self.options: dict[str, bytes | None] = {}
        self.job = 0

    def set(self, job: int, name: bytes, value: bytes | None) -> int:
        self.options[name.decode()] = value
        is_for_later = (name, value) in ((b"to", b"parquet"), (b"columns", b"all"))
        return OK if is_for_later else int(c.fendex_job_set(job, name, value))

    @contextlib.contextmanager
    def failing_the_job(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:  # it cannot pass through C
            c.fendex_job_fail(self.job, BAD_INPUT, os.fsencode(explain(error)))

    def run(self, job: int, command: bytes) -> int:
        self.job, self.tables = job, Tables(job)
        with self.failing_the_job():
            self.route(command)
        return int(c.fendex_job_status(job))

    def route(self, command: bytes) -> None:
        named = {name: path for name in RECORD_OUTPUTS if (path := self.options.get(name))}
        form = self.options.get("to")
        if is_parquet_name(self.options.get("rejects") or b""):
            raise Error("--rejects writes a table's rows as JSON Lines; name it .jsonl")
        if form != b"parquet" and not any(map(is_parquet_name, named.values())):
            self.run_with_columns(command)
            return
        if command not in (b"dedup", b"convert", b"export"):
            raise Error("only dedup, convert and export write Parquet")
        if form != b"parquet" and (form or not all(map(is_parquet_name, named.values()))):
            raise Error("all of a run's records go out in one form; end each name in .parquet, without --to")
        paths = itertools.takewhile(bool, (c.fendex_job_file(self.job, number) for number in itertools.count()))
        tables = {number: path for number, path in enumerate(paths) if is_parquet(path)}
        outputs = {name: c.fendex_output_open(self.job, path) for name, path in named.items()}
        if c.fendex_job_status(self.job) != OK:
            return
        joins = "fill" in self.options or self.options.get("keep") == b"mean"
        if joins and not form:
            self.options.setdefault("columns", b"all")
        is_anew = form or joins or self.options.get("columns", b"all") != b"all" or self.options.get("take") == b"all"
        if command == b"dedup" and tables and not is_anew:
            self.keep_rows(tables, outputs)
        else:
            self.write_fields(command, outputs)

    def run_with_columns(self, command: bytes) -> None:
        """Rows that are kept as they are have all their columns anyway, so only now is the job told."""
        if self.options.get("columns") == b"all":
            c.fendex_job_set(self.job, b"columns", b"all")
        c.fendex_job_run(self.job, command)

    def redirect(self, name: str, descriptor: int) -> None:
        c.fendex_job_set(self.job, name.encode(), b"/dev/fd/%d" % descriptor)

    def keep_rows(self, tables: dict[int, bytes], outputs: dict[str, int]) -> None:
        """The library picks the rows, and a second reading copies them with every column."""
        from . import _parquet

        inputs = _parquet.Inputs(tables)
        beside = os.path.dirname(os.path.realpath(self.options.get("output") or b"-"))
        is_file = is_parquet_name(self.options.get("output") or b"")
        folder = os.fsdecode(self.options.get("tmp") or (beside if is_file else tempfile.gettempdir()))
        with contextlib.ExitStack() as cleanup:
            files = {name: cleanup.enter_context(tempfile.TemporaryFile(dir=folder)) for name in outputs}
            for name, file in files.items():
                self.redirect(name, file.fileno())
            c.fendex_job_set(self.job, b"row-numbers", None)
            c.fendex_job_run(self.job, b"dedup")
            for name, file in files.items():
                if c.fendex_job_end_stream(self.job, b"/dev/fd/%d" % file.fileno()) == OK:
                    is_shuffled = bool({"shuffle", "sort"} & set(self.options)) and name != "removed"
                    inputs.write_rows(outputs[name], file, is_shuffled, _core.memory_of(self.job), folder)

    def write_fields(self, command: bytes, outputs: dict[str, int]) -> None:
        from . import _parquet

        def convert(output: int, descriptor: int) -> None:
            with open(descriptor, "rb", buffering=0) as packed, self.failing_the_job():
                _parquet.write_fields(output, packed)

        _core.write_packed(self.job, False)
        pipes = {name: os.pipe() for name in outputs}
        threads = [threading.Thread(target=convert, args=(outputs[name], pipes[name][0])) for name in outputs]
        for thread, name in zip(threads, outputs):
            self.redirect(name, pipes[name][1])
            thread.start()
        self.run_with_columns(command)
        for _, writing_end in pipes.values():
            c.fendex_job_end_stream(self.job, b"/dev/fd/%d" % writing_end)
            os.close(writing_end)
        for thread in threads:
            thread.join()


def main() -> int:
    # pyarrow imports NumPy, whose idle threads would spin beside ours.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    words = [b"fendex", *map(os.fsencode, sys.argv[1:])]
    program = Program()
    host = ProgramHost(SetCall(program.set), RunCall(program.run))
    return int(c.run_program(len(words), (ctypes.c_char_p * (len(words) + 1))(*words), host))


if __name__ == "__main__":
    sys.exit(main())
