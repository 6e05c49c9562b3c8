"""What is done with pyarrow's tables."""

import struct
from collections.abc import Callable
from typing import Any

import pyarrow as pa


def numbers_in(data: Any) -> Any:
    buffer = pa.py_buffer(data)
    return pa.Array.from_buffers(pa.int64(), buffer.size // 8, [None, buffer])


def number(value: int) -> Any:
    """pyarrow would import pandas to convert an int, which takes longer than a small job."""
    return numbers_in(struct.pack("q", value))[0]


def without_views(kind: Any) -> Any:
    if pa.types.is_string_view(kind) or pa.types.is_binary_view(kind):
        return pa.large_string() if pa.types.is_string_view(kind) else pa.large_binary()
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        item = kind.value_field.with_type(without_views(kind.value_type))
        return pa.list_(item) if pa.types.is_list(kind) else pa.large_list(item)
    if pa.types.is_fixed_size_list(kind):
        return pa.list_(kind.value_field.with_type(without_views(kind.value_type)), kind.list_size)
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(without_views(field.type)) for field in kind])
    return kind


def take(data: Any, rows: Any) -> Any:
    if isinstance(data, (pa.Table, pa.RecordBatch)):
        return type(data).from_arrays([take(column, rows) for column in data.columns], schema=data.schema)
    # pyarrow takes no rows of views, and joins a column's chunks first, which a plain string holds to 2 GiB.
    is_too_long = data.type == pa.string() and data.nbytes >= 2**31
    wider = pa.large_string() if is_too_long else without_views(data.type)
    try:
        if wider == data.type:
            return data.take(rows)
        taken = data.cast(wider).take(rows)
    except pa.ArrowNotImplementedError:  # a rare type, such as runs or a map of views
        whole = data.combine_chunks() if isinstance(data, pa.ChunkedArray) else data
        taken = pa.concat_arrays([whole[:0], *(whole.slice(row, 1) for row in rows.to_pylist())])
        return taken if whole is data else pa.chunked_array([taken])
    if is_too_long:
        pieces = (taken[start:][: 1 << 16].combine_chunks() for start in range(0, len(taken), 1 << 16))
        return pa.chunked_array([pa.concat_arrays([piece]).cast(data.type) for piece in pieces], data.type)
    return taken.cast(data.type)


def text_of(value: Any) -> str:
    if isinstance(value, (list, tuple)) or getattr(value, "ndim", 0) > 0:
        return " ".join(map(text_of, value))
    return (value if isinstance(value, bytes) else str(value).encode(errors="replace")).decode(errors="replace")


def column_of(series: Any) -> Any:
    """Objects of no one type, such as 56 and "#+3", are taken as the text that a CSV would hold."""
    try:
        return pa.array(series)
    except (ValueError, TypeError, OverflowError, NotImplementedError):
        texts = [None if is_gap else text_of(value) for value, is_gap in zip(series, series.isna())]
        return pa.array(texts, pa.large_string())


def from_pandas(data: Any, needed: Callable[[list[str]], set[str]]) -> Any:
    """Only the columns that are needed are converted."""
    if data.ndim == 1:
        column = column_of(data)
        # To pandas, a column that has only gaps is one of floats.
        return pa.nulls(len(data)) if column.null_count == len(data) else column
    wanted = needed(names := list(map(str, data.columns)))
    columns = [column_of(column) if str(name) in wanted else pa.nulls(len(data)) for name, column in data.items()]
    return pa.table(columns, names=names)
