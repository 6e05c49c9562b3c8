"""Reading and writing Parquet, a batch at a time."""

import bisect
import ctypes
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from io import RawIOBase
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from . import _arrow, _shards
from ._frames import Stream, stream_of_packed
from ._library import ROWS_MAX, Error, c

BATCH_ROWS = 1 << 17
SHUFFLED_BYTES = 128 << 20


def open_file(path: bytes) -> Any:
    source = pa.OSFile(path)
    return pq.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True)


def made_ahead(batches: Iterator[Any]) -> Iterator[Any]:
    """The next batch is made while one is used."""
    with ThreadPoolExecutor(1) as ahead:
        coming = ahead.submit(lambda: next(batches, None))
        while (batch := coming.result()) is not None:
            coming = ahead.submit(lambda: next(batches, None))
            yield batch


def stream_of(path: bytes, needed: Callable[[list[str]], set[str]]) -> object:
    """A column that is not needed is not read, and keeps only its name."""
    file = open_file(path)
    own, partition = file.schema_arrow, _shards.partition_of(path, file.schema_arrow)
    fields = [*own, *_shards.partition_fields([partition])]
    needs = needed([field.name for field in fields]).__contains__
    schema = pa.schema([(field.name, field.type if needs(field.name) else pa.null()) for field in fields])
    partition = {name: value for name, value in partition.items() if needs(name)}

    def batches() -> Iterator[Any]:
        for batch in file.iter_batches(BATCH_ROWS, columns=list(filter(needs, own.names))):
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
        if c.fendex_output_write(self.handle, ctypes.c_char_p(view.address), view.size):
            raise OSError("the job has failed")
        self.size += view.size
        return int(view.size)


def write(output: int, schema: Any, batches: Iterator[Any], **encoding: object) -> None:
    with pq.ParquetWriter(Output(output), schema, **encoding) as writer:
        for batch in made_ahead(batches):
            writer.write(batch)


def write_fields(output: int, packed: RawIOBase) -> None:
    if rows := stream_of_packed(packed):
        batches = pa.RecordBatchReader.from_stream(Stream(lambda: rows))
        schema = pa.schema((own.name, "string" if own.type == "large_string" else own.type) for own in batches.schema)
        write(output, schema, (batch.cast(schema) for batch in batches))


class Inputs:
    """The Parquet files that `dedup` reads, by their numbers among its inputs."""

    def __init__(self, paths: dict[int, bytes]) -> None:
        self.paths = paths
        self.stamps = {number: self.stamp(path) for number, path in paths.items()}
        self.size = self.rows = 0
        columns = _shards.Columns()
        self.compression = "snappy"
        self.repetitive: set[str] = set()
        for path in paths.values():
            try:
                self.survey(file := open_file(path))
                columns.add(path, file)
            except (OSError, pa.ArrowException, Error) as error:
                raise Error(f"cannot read {os.fsdecode(path)}: {error}") from error
        self.schema = columns.schema()

    @staticmethod
    def stamp(path: bytes) -> tuple[int, ...]:
        status = os.stat(path)
        return status.st_ino, status.st_size, status.st_mtime_ns

    def survey(self, file: Any) -> None:
        for group in map(file.metadata.row_group, range(file.num_row_groups)):
            self.size, self.rows = self.size + group.total_byte_size, self.rows + group.num_rows
            for column in map(group.column, range(group.num_columns)):
                self.compression = "zstd" if column.compression == "ZSTD" else self.compression
                # Trying a dictionary on a column with few repeats costs more than writing it.
                if column.has_dictionary_page and column.total_uncompressed_size < 3 * column.num_values + 4096:
                    self.repetitive.add(column.path_in_schema)

    def take_in_order(self, rows: Any) -> Iterator[Any]:
        numbers = memoryview(rows.buffers()[1]).cast("B").cast("Q") if len(rows) else memoryview(b"")
        done = 0
        for number, path in self.paths.items():
            first, file = number * ROWS_MAX, open_file(path)
            partition = _shards.partition_of(path, file.schema_arrow)
            for batch in file.iter_batches(BATCH_ROWS):
                end = bisect.bisect_left(numbers, first + len(batch), done, len(rows))
                if end > done:
                    kept = _arrow.take(batch, pc.subtract(rows[done:end], _arrow.number(first)))
                    yield _shards.fitted(kept, partition, self.schema)
                first, done = first + len(batch), end
            if self.stamp(path) != self.stamps[number]:
                raise Error(f"{os.fsdecode(path)} changed while it was being read")

    def take_in_any_order(self, rows: Any, folder: str | None) -> Iterator[Any]:
        """The library has shuffled the rows' numbers, but only pyarrow can move a row of any type. So this deals
        the rows into piles of neighbouring places that each fit in memory, and then orders each pile."""
        places = pc.sort_indices(rows)
        pile_rows = max(1, SHUFFLED_BYTES * self.rows // max(self.size, 1))
        piles: list[list[tuple[int, int]]] = [[] for _ in range(0, len(rows), pile_rows)]
        with tempfile.TemporaryFile(dir=folder) as file:
            done = 0
            for batch in self.take_in_order(rows.take(places)):
                own = places[done:][: len(batch)]
                done += len(batch)
                for pile, dealt in deal(batch.append_column("place", own), pc.divide(own, _arrow.number(pile_rows))):
                    start = file.tell()
                    with pa.ipc.new_stream(file, dealt.schema) as writer:
                        writer.write(dealt)
                    piles[pile].append((start, file.tell() - start))
            file.flush()
            for pieces in piles:
                read = (pa.ipc.open_stream(os.pread(file.fileno(), size, start)).read_all() for start, size in pieces)
                table = pa.concat_tables(read)
                last = table.num_columns - 1
                yield _arrow.take(table.remove_column(last), pc.sort_indices(table.column(last)))

    def write_rows(self, output: int, numbers: Any, is_shuffled: bool, folder: str | None) -> None:
        rows = _arrow.numbers_in(numbers)
        if is_shuffled and len(self.paths) > 1:
            self.schema = _shards.with_room_for_categories(self.schema)
        batches = self.take_in_any_order(rows, folder) if is_shuffled else self.take_in_order(rows)
        write(output, self.schema, batches, compression=self.compression, use_dictionary=list(self.repetitive))


def deal(batch: Any, piles: Any) -> Iterable[tuple[int, Any]]:
    order = pc.sort_indices(piles)
    batch, start = _arrow.take(batch, order), 0
    for run in pc.value_counts(piles.take(order)).to_pylist():
        yield run["values"], batch.slice(start, run["counts"])
        start += run["counts"]
