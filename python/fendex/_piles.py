"""Sorting more rows than memory holds, where only pyarrow can move a row of any type."""

import array
import collections
import os
import tempfile
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from . import _arrow


def deal(batch: Any, piles: Any) -> Iterator[tuple[int, Any]]:
    order = pc.sort_indices(piles)
    start = 0
    for run in pc.value_counts(piles.take(order)).to_pylist():
        yield run["values"], _arrow.take(batch, order.slice(start, run["counts"]))
        start += run["counts"]


def sorted_by_last_column(batches: Iterator[Any], pile_rows: int, folder: str | None) -> Iterator[Any]:
    """That column holds distinct numbers. The rows are dealt into piles of neighbouring ones, and each is ordered."""
    piles: dict[int, Any] = collections.defaultdict(lambda: array.array("Q"))
    with tempfile.TemporaryFile(dir=folder) as file:
        for batch in batches:
            for pile, dealt in deal(batch, pc.divide(batch.columns[-1], _arrow.number(pile_rows))):
                start = file.tell()
                with pa.ipc.new_stream(file, dealt.schema) as writer:
                    writer.write(dealt)
                piles[pile].extend([file.tell() - start, start])
        file.flush()
        for pile in sorted(piles):
            pieces = zip(piles[pile][::2], piles[pile][1::2])
            table = pa.concat_tables(pa.ipc.open_stream(os.pread(file.fileno(), *at)).read_all() for at in pieces)
            table = _arrow.take(table, pc.sort_indices(table.columns[-1]))
            yield table
