"""The kinds of columns and tables that users hold. None of their libraries is imported unless one of its objects
is given."""

import json
import sys
import weakref
from collections.abc import Callable, Iterator
from typing import Any

from . import _core


class Stream:
    """An Arrow stream, for pyarrow.table(), polars.DataFrame() and the like. Each reading starts it anew."""

    def __init__(self, start: Callable[[], object]) -> None:
        self._start = start

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._start()

    def __iter__(self) -> Iterator[Any]:
        """Its batches, as pyarrow's."""
        import pyarrow

        return iter(pyarrow.RecordBatchReader.from_stream(self))


class Closing:
    """A file that is closed when its last user lets go of it."""

    def __init__(self, file: Any) -> None:
        self.fileno, self.readline = file.fileno, file.readline
        weakref.finalize(self, file.close)


def stream_of_packed(file: Any, batch_size: int = 0) -> object | None:
    """From the packed rows that a job writes, after a line that names their columns. None if there is not even that."""
    columns = tuple((name.replace("\0", "\ufffd"), kind) for name, kind in json.loads(file.readline() or "[]"))
    return _core.stream_of_packed(file, columns, batch_size) if columns else None


def is_kind(value: object, library: str, *names: str) -> bool:
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, name) for name in names))


def stream_of(data: Any, needed: Callable[[list[str]], set[str]] = set) -> object:
    if isinstance(data, (list, tuple)):
        return _core.stream_of_list(data)
    if is_kind(data, "pandas", "DataFrame", "Series"):
        from . import _arrow

        data = _arrow.from_pandas(data, needed)
    if is_kind(data, "pyarrow", "Array"):
        data = sys.modules["pyarrow"].chunked_array([data])
    if not hasattr(data, "__arrow_c_stream__"):
        raise TypeError(f"expected a list, or a column or table with Arrow's stream interface, not {type(data)}")
    return data.__arrow_c_stream__()


def column_like(model: Any, column: Stream) -> Any:
    if isinstance(model, (list, tuple)):
        return type(model)(_core.list_of_stream(column.__arrow_c_stream__()))
    if is_kind(model, "polars", "Series"):
        return sys.modules["polars"].Series("key", column)
    if not is_kind(model, "pandas", "Series") and not is_kind(model, "pyarrow", "Array", "ChunkedArray"):
        return column
    import pyarrow

    chunks = pyarrow.chunked_array(column)
    if is_kind(model, "pandas", "Series"):
        return chunks.to_pandas().set_axis(model.index).rename("key")
    return chunks.combine_chunks() if is_kind(model, "pyarrow", "Array") else chunks


def table_like(model: object, table: Stream) -> Any:
    if is_kind(model, "polars", "DataFrame", "Series"):
        return sys.modules["polars"].DataFrame(table)
    import pyarrow

    whole = pyarrow.table(table)
    if is_kind(model, "pyarrow", "RecordBatch"):
        return pyarrow.RecordBatch.from_arrays([each.combine_chunks() for each in whole.columns], schema=whole.schema)
    return whole.to_pandas() if is_kind(model, "pandas", "DataFrame", "Series") else whole


def can_take_rows(data: object) -> bool:
    return (
        isinstance(data, (list, tuple))
        or is_kind(data, "polars", "DataFrame", "Series")
        or is_kind(data, "pandas", "DataFrame", "Series")
        or is_kind(data, "pyarrow", "Table", "RecordBatch", "Array", "ChunkedArray")
    )


def take_rows(data: Any, numbers: bytes) -> Any:
    """`numbers` are as the library writes them."""
    rows = memoryview(numbers).cast("Q")
    if isinstance(data, (list, tuple)):
        return type(data)(map(data.__getitem__, rows))
    if is_kind(data, "polars", "DataFrame", "Series"):
        return data[sys.modules["polars"].Series(Stream(lambda: _core.stream_of_numbers(numbers)))]
    if is_kind(data, "pandas", "DataFrame", "Series"):
        return data.take(sys.modules["numpy"].frombuffer(numbers, "int64"))
    from . import _arrow

    return _arrow.take(data, _arrow.numbers_in(numbers))


def gather(stream: Any) -> Any:
    """Rows are picked in a second reading, which only a table in memory allows."""
    capsule = stream_of(stream)
    import pyarrow

    return pyarrow.table(Stream(lambda: capsule))


def stream_like(model: object, table: Any) -> Any:
    return table.to_reader() if is_kind(model, "pyarrow", "RecordBatchReader") else Stream(table.__arrow_c_stream__)
