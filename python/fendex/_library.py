"""The C library, as include/fendex declares it. ctypes lets go of the interpreter's lock for each call."""

import ctypes
from ctypes import CFUNCTYPE, POINTER, Structure, c_bool, c_char, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from typing import Any

from . import _core

OK, NOT_FOUND, UNREADABLE, BAD_USAGE, BAD_INPUT = range(5)
NO_MEMORY = 10
ROWS_MAX = 1 << 40
BITBOARDS = 12


class Error(Exception):
    """A job could not be done. Nothing was changed."""


class Unreadable(Error, ValueError):
    """The text is no position."""


class UsageError(Error, ValueError):
    """An option or its value is wrong."""


class DataWarning(UserWarning):
    """Records or values were unreadable. It counts them."""


def error_of(status: int, message: bytes) -> Exception:
    kinds: dict[int, type[Exception]] = {UNREADABLE: Unreadable, BAD_USAGE: UsageError, NO_MEMORY: MemoryError}
    return kinds.get(status, Error)(message.decode(errors="replace"))


class Text(Structure):
    _fields_ = [("data", c_void_p), ("size", c_size_t)]


class KeyResult(Structure):
    _fields_ = [("key", c_char * 96), ("hash", ctypes.c_int64), ("code", c_char_p), ("message", c_char * 256)]


class Named(Structure):
    """The start of a command and of an option."""

    _fields_ = [("name", c_char_p)]


ProblemCall = CFUNCTYPE(None, c_void_p, c_void_p)
NoticeCall = CFUNCTYPE(None, c_void_p, c_bool, c_char_p)
TableCall = CFUNCTYPE(None, c_void_p, c_char_p, c_void_p)
SetCall = CFUNCTYPE(c_int, c_void_p, c_char_p, c_char_p)
RunCall = CFUNCTYPE(c_int, c_void_p, c_char_p)


class ProgramHost(Structure):
    _fields_ = [("set", SetCall), ("run", RunCall)]


# The result, and then the arguments.
SIGNATURES: dict[str, list[Any]] = {
    "fendex_version": [c_char_p],
    "fendex_key": [c_int, c_char_p, c_size_t, c_char_p, POINTER(KeyResult)],
    "fendex_show_problem": [None, c_void_p, c_char_p, c_size_t],
    "fendex_command_at": [POINTER(Named), c_size_t],
    "fendex_option_at": [POINTER(Named), c_size_t],
    "fendex_command_takes": [c_bool, POINTER(Named), POINTER(Named)],
    "fendex_job_new": [c_void_p],
    "fendex_job_set": [c_int, c_void_p, c_char_p, c_char_p],
    "fendex_job_add_input": [c_int, c_void_p, c_char_p],
    "fendex_job_add_table": [c_int, c_void_p, c_char_p, c_char_p],
    "fendex_job_file": [c_char_p, c_void_p, c_size_t],
    "fendex_job_needs_column": [c_bool, c_void_p, c_char_p],
    "fendex_job_on_problem": [None, c_void_p, ProblemCall, c_void_p],
    "fendex_job_on_notice": [None, c_void_p, NoticeCall, c_void_p],
    "fendex_job_on_table": [None, c_void_p, TableCall, c_void_p],
    "fendex_job_run": [c_int, c_void_p, c_char_p],
    "fendex_job_end_stream": [c_int, c_void_p, c_char_p],
    "fendex_job_commit": [c_int, c_void_p],
    "fendex_job_cancel": [None, c_void_p],
    "fendex_job_fail": [None, c_void_p, c_int, c_char_p],
    "fendex_job_status": [c_int, c_void_p],
    "fendex_job_error": [c_char_p, c_void_p],
    "fendex_job_rejections": [c_uint64, c_void_p],
    "fendex_output_open": [c_void_p, c_void_p, c_char_p],
    "fendex_output_write": [c_int, c_void_p, c_char_p, c_size_t],
    "fendex_keys_stream": [c_int, c_void_p, c_void_p, c_void_p],
    "fendex_bitboards": [c_int, c_void_p, c_void_p, c_void_p, c_size_t],
    "fendex_records_stream": [c_int, c_void_p, c_void_p],
    "fendex_index_connect": [c_int, c_char_p, POINTER(c_void_p)],
    "fendex_index_answer": [c_int, c_void_p, c_char_p, c_size_t, c_uint64, POINTER(Text)],
    "fendex_index_filter": [c_int, c_void_p, c_char_p],
    "fendex_index_near": [c_int, c_void_p, ctypes.c_uint],
    "fendex_index_error": [c_char_p, c_void_p],
    "fendex_index_close": [None, c_void_p],
    "run_program": [c_int, c_int, POINTER(c_char_p), POINTER(ProgramHost)],
}

c = ctypes.CDLL(_core.__file__)
for name, (result, *arguments) in SIGNATURES.items():
    function = getattr(c, name)
    function.restype, function.argtypes = result, arguments
