"""Reading and writing Parquet, a batch at a time."""

import bisect
import contextlib
import ctypes
import functools
import itertools
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from io import RawIOBase
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from . import _arrow, _piles, _shards
from ._frames import Stream, stream_of_packed
from ._library import ROWS_MAX, Error, c

BATCH_ROWS = 1 << 17
# A pile is in memory several times: read, joined, ordered, and the one before it while that is written.
PILES_IN_MEMORY = 8
PILE_BYTES_MAX = 128 << 20


class File:
    """It fails where it has changed since it was first looked at."""

    def __init__(self, path: bytes) -> None:
        self.path = path
        self.first_stamp = self.stamp()

    def stamp(self) -> tuple[int, ...]:
        with contextlib.suppress(FileNotFoundError):
            status = os.stat(self.path)
            return status.st_ino, status.st_size, status.st_mtime_ns
        return ()

    def check(self) -> None:
        if self.stamp() != self.first_stamp:
            raise Error(f"{os.fsdecode(self.path)} changed while it was being read")

    @contextlib.contextmanager
    def unchanged(self) -> Iterator[None]:
        """A change is also the cause of whatever else goes wrong."""
        try:
            yield
        except Exception:
            self.check()
            raise
        self.check()

    def open_in(self, unit: str) -> Any:
        options = {"buffer_size": 1 << 20, "pre_buffer": False, "page_checksum_verification": True}
        return pq.ParquetFile(pa.OSFile(self.path), coerce_int96_timestamp_unit=unit, **options)

    @functools.cached_property
    def int96_unit(self) -> str:
        """Spark's timestamps have 96 bits. In 64, they keep either their nanoseconds or the years far from ours."""
        coarse = self.open_in("us")
        leaves = [leaf.path for leaf in coarse.schema if leaf.physical_type == "INT96"]
        if not leaves:
            return "us"
        fine, has_nanoseconds, has_far_years = self.open_in("ns"), False, False
        for one, other in zip(*(file.iter_batches(BATCH_ROWS, columns=leaves) for file in [coarse, fine])):
            has_nanoseconds |= not one.cast(other.schema, safe=False).equals(other)
            try:
                one.cast(other.schema)
            except pa.ArrowInvalid:
                has_far_years = True
        if has_nanoseconds and has_far_years:
            raise Error("its timestamps have both nanoseconds and years outside 1678 to 2261; round them first")
        return "ns" if has_nanoseconds else "us"

    def open(self) -> Any:
        with self.unchanged():
            return self.open_in(self.int96_unit)

    def batches(self, columns: list[str] | None = None) -> Iterator[Any]:
        with self.unchanged():
            yield from self.open().iter_batches(BATCH_ROWS, columns=columns)


def made_ahead(batches: Iterator[Any]) -> Iterator[Any]:
    """The next batch is made while one is used."""
    with ThreadPoolExecutor(1) as ahead:
        coming = ahead.submit(lambda: next(batches, None))
        while (batch := coming.result()) is not None:
            coming = ahead.submit(lambda: next(batches, None))
            yield batch


def stream_of(path: bytes, needed: Callable[[list[str]], set[str]]) -> object:
    """A column that is not needed is not read, and keeps only its name."""
    own = (file := File(path)).open().schema_arrow
    partition = _shards.partition_of(path, own)
    fields = [*own, *_shards.partition_fields([partition])]
    needs = needed([field.name for field in fields]).__contains__
    schema = pa.schema([(field.name, field.type if needs(field.name) else pa.null()) for field in fields])
    partition = {name: value for name, value in partition.items() if needs(name)}

    def batches() -> Iterator[Any]:
        for batch in file.batches(list(filter(needs, own.names))):
            yield _shards.fitted(batch, partition, schema)

    return pa.RecordBatchReader.from_batches(schema, made_ahead(batches())).__arrow_c_stream__()


class Output(RawIOBase):
    """A file of the job's, which appears when the job is committed."""

    def __init__(self, handle: int) -> None:
        self.handle, self.size = handle, 0

    def writable(self) -> bool:
        return True

    def tell(self) -> int:
        return self.size

    def write(self, data: Any) -> int:
        view = pa.py_buffer(data)
        if self.handle and c.fendex_output_write(self.handle, ctypes.c_char_p(view.address), view.size):
            raise OSError("the job has failed")
        self.size += view.size
        return int(view.size)


def write(output: int, schema: Any, batches: Iterator[Any], **encoding: object) -> None:
    file = Output(output)
    try:
        with pq.ParquetWriter(file, schema, **encoding) as writer:
            for batch in made_ahead(batches):
                writer.write(batch)
    finally:
        file.handle = 0  # a writer that has failed tries again when it is collected, after the job's end


def write_fields(output: int, packed: RawIOBase) -> None:
    if rows := stream_of_packed(packed):
        batches = pa.RecordBatchReader.from_stream(Stream(lambda: rows))
        schema = pa.schema((own.name, "string" if own.type == "large_string" else own.type) for own in batches.schema)
        write(output, schema, (batch.cast(schema) for batch in batches))


class Inputs:
    """The Parquet files that `dedup` reads, by their numbers among its inputs."""

    def __init__(self, paths: dict[int, bytes]) -> None:
        self.files = {number: File(path) for number, path in paths.items()}
        self.size = self.rows = 0
        columns = _shards.Columns()
        self.compression = "snappy"
        self.repetitive: set[str] = set()
        for file in self.files.values():
            try:
                self.survey(opened := file.open())
                columns.add(file.path, opened)
            except (OSError, pa.ArrowException, Error) as error:
                raise Error(f"cannot read {os.fsdecode(file.path)}: {error}") from error
        self.schema = columns.schema()

    def survey(self, file: Any) -> None:
        for group in map(file.metadata.row_group, range(file.num_row_groups)):
            self.size, self.rows = self.size + group.total_byte_size, self.rows + group.num_rows
            for column in map(group.column, range(group.num_columns)):
                self.compression = "zstd" if column.compression == "ZSTD" else self.compression
                # Trying a dictionary on a column with few repeats costs more than writing it.
                if column.has_dictionary_page and column.total_uncompressed_size < 3 * column.num_values + 4096:
                    self.repetitive.add(column.path_in_schema)

    def take_in_order(self, wanted: Iterator[Any]) -> Iterator[Any]:
        """The last column of the `wanted` tables has the rows' numbers, rising. Any other is added to the rows."""
        pieces = itertools.chain.from_iterable(table.to_batches() for table in wanted)
        left = next(pieces, None)
        for number, file in self.files.items():
            end = number * ROWS_MAX
            for batch in file.batches():
                first, end, own = end, end + len(batch), []
                while left and (count := bisect.bisect_left(left.columns[-1], end, key=pa.Int64Scalar.as_py)):
                    own.append(left[:count])
                    left = left[count:] or next(pieces, None)
                if own:
                    *others, rows = pa.concat_batches(own).columns
                    kept = _arrow.take(batch, pc.subtract(rows, _arrow.number(first)))
                    kept = _shards.fitted(kept, _shards.partition_of(file.path, batch.schema), self.schema)
                    yield kept.append_column("place", *others) if others else kept

    def take_in_any_order(self, wanted: Iterator[Any], pile_bytes: int, folder: str | None) -> Iterator[Any]:
        """Each row's place goes with its number into the files' order, and with the row out of it again."""

        def with_places() -> Iterator[Any]:
            done, one = 0, _arrow.number(1)
            for table in wanted:
                yield table.add_column(0, "place", pc.cumulative_sum(pa.repeat(one, len(table)), _arrow.number(done)))
                done += len(table)

        rows = self.take_in_order(_piles.sorted_by_last_column(with_places(), pile_bytes // 32, folder))
        if (first := next(rows, None)) is None:
            return
        # A file's own sizes are those of its dictionaries' numbers, and not of their texts.
        width = max(first.nbytes // len(first), self.size // self.rows)
        rows, first = itertools.chain([first], rows), None
        for table in _piles.sorted_by_last_column(rows, max(1, pile_bytes // width), folder):
            yield table.remove_column(table.num_columns - 1)

    def write_rows(self, output: int, numbers: Any, is_shuffled: bool, memory: int, folder: str | None) -> None:
        """`numbers` is the file that the library has written them to."""
        numbers.seek(0)
        blocks = iter(functools.partial(numbers.read, 8 * BATCH_ROWS), b"")
        wanted = (pa.Table.from_arrays([_arrow.numbers_in(block)], ["row"]) for block in blocks)
        if is_shuffled and len(self.files) > 1:
            self.schema = _shards.with_room_for_categories(self.schema)
        pile_bytes = min(memory // PILES_IN_MEMORY, PILE_BYTES_MAX)
        batches = self.take_in_any_order(wanted, pile_bytes, folder) if is_shuffled else self.take_in_order(wanted)
        write(output, self.schema, batches, compression=self.compression, use_dictionary=list(self.repetitive))
