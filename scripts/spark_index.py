#!/usr/bin/env python3
"""Builds a sharded fendex index on a Spark cluster whose workers share a file system.

Spark hands out the work and retries it; the fendex program reads, groups and writes. Each step
replaces its output whole with the same bytes, so a task that runs twice changes nothing.
Options that are not listed here, such as --ep or --label, go to `fendex index`.
Needs PySpark 3.3 and Python 3.9, or later.
"""

import argparse
import contextlib
import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from pyspark import SparkConf, SparkContext, TaskContext


@dataclass(frozen=True)
class Fendex:
    program: str
    folder: str  # where relative paths start
    memory: str

    def run(self, *words: str) -> subprocess.CompletedProcess[bytes]:
        task = TaskContext.get()
        command = [
            self.program,
            words[0],
            "--threads",
            str(task.cpus() if task else 1),
            "--memory",
            self.memory,
            "--skip-bad",
            "--quiet",
            *words[1:],
        ]
        done = subprocess.run(command, cwd=self.folder, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        if done.returncode != 0:
            raise RuntimeError(done.stderr.decode(errors="replace").strip() or f"fendex ended with {done.returncode}")
        return done


def files_under(path: str) -> Iterator[str]:
    """In the order in which fendex reads a folder."""
    if not os.path.isdir(path):
        yield path
        return
    for name in sorted(os.listdir(path), key=os.fsencode):
        if not name.startswith("."):
            yield from files_under(os.path.join(path, name))


def plan_parts(
    spark: SparkContext, fendex: Fendex, arguments: argparse.Namespace, options: list[str]
) -> list[list[str]]:
    """The words that name each part: a whole file, or a slice of a large one."""

    def parts_of(path: str) -> list[list[str]]:
        slices = fendex.run("split", "--size", arguments.slice_size, *options, "--", path).stdout.decode().split()
        return [["--slice", text, "--", path] for text in slices] or [["--", path]]

    files = [path for name in arguments.inputs for path in files_under(name)]
    if not files:
        raise RuntimeError("there is no file to read")
    parts: list[list[str]] = spark.parallelize(files, len(files)).flatMap(parts_of).collect()
    return parts


def shared_folder(path: Path) -> Path:
    """Executors may run as another user. Only those who are told the work folder's name get here."""
    path.mkdir()
    path.chmod(0o777)
    return path


def write_beside(path: Path, pieces: Iterable[bytes]) -> Path:
    """A hidden file that is ready to be renamed to `path`."""
    hidden = path.resolve().with_name(f".fendex-{secrets.token_hex(8)}")
    with hidden.open("xb") as file:
        file.writelines(pieces)
        file.flush()
        os.fsync(file.fileno())
    return hidden


def blocks_of(paths: list[Path]) -> Iterator[bytes]:
    for path in paths:
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                yield block


def publish(work: Path, arguments: argparse.Namespace, summary: bytes) -> None:
    contents = {arguments.rejects: blocks_of(sorted((work / "rejects").glob("[0-9]*"))), arguments.summary: [summary]}
    with contextlib.ExitStack() as cleanup:
        ready = {}
        for path, pieces in contents.items():
            if path:
                ready[path] = write_beside(path, pieces)
                cleanup.callback(ready[path].unlink, missing_ok=True)
        (work / "shards").rename(arguments.output)
        for path, hidden in ready.items():
            hidden.replace(path.resolve())


def build(spark: SparkContext, fendex: Fendex, arguments: argparse.Namespace, options: list[str], work: Path) -> None:
    parts_folder, shards_folder, rejects_folder = (
        shared_folder(work / name) for name in ["parts", "shards", "rejects"]
    )
    shards: int = arguments.shards
    rejects: Optional[Path] = arguments.rejects
    names = [f"--names={path}" for path in arguments.names]
    # Only the merge sees all of a position's records.
    thinning = [f"--min-count={arguments.min_count}"]
    thinning += [f"--places={arguments.places}"] * (arguments.places is not None)

    def index_part(numbered: tuple[int, list[str]]) -> list[bytes]:
        number, words = numbered
        output = f"{parts_folder}/{number:09}.db"
        own_rejects = ["--rejects", f"{rejects_folder}/{number:09}{rejects.suffix}"] if rejects else []
        own = [*own_rejects, *(names if number == 0 else [])]
        return fendex.run("index", "-o", output, "--force", "--part", *own, *options, *words).stderr.splitlines()

    def merge_shard(shard: int) -> None:
        fendex.run(
            "merge",
            str(parts_folder),
            "--shards",
            str(shards),
            "--shard",
            str(shard),
            "--force",
            *thinning,
            "-o",
            f"{shards_folder}/shard-{shard:05}.db",
        )

    parts = plan_parts(spark, fendex, arguments, options)
    print(f"fendex: indexing {len(parts)} parts", file=sys.stderr, flush=True)
    messages = spark.parallelize(enumerate(parts), len(parts)).flatMap(index_part).collect()
    for message in messages[:20]:
        print(message.decode(errors="replace"), file=sys.stderr)
    print(f"fendex: merging {shards} shards", file=sys.stderr, flush=True)
    spark.parallelize(range(shards), shards).foreach(merge_shard)


def read_arguments() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(
        description=__doc__, allow_abbrev=False, usage="%(prog)s INPUT... -o DIR --shards N [OPTION...]"
    )
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help="files or folders")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="a new folder")
    parser.add_argument("--shards", type=int, required=True, metavar="N")
    parser.add_argument("--names", action="append", default=[], metavar="FILE", help="as for index")
    parser.add_argument("--min-count", type=int, default=1, metavar="N", help="as for index")
    parser.add_argument("--places", type=int, metavar="N", help="as for index")
    parser.add_argument("--slice-size", default="1G", metavar="SIZE", help="of a plain file's parts (default 1G)")
    parser.add_argument("--memory", default="2G", metavar="SIZE", help="for each task (default 2G)")
    parser.add_argument("--fendex", default="fendex", metavar="PATH", help="the program, as the workers find it")
    parser.add_argument("--rejects", type=Path, metavar="FILE", help="gets the rejected records of all parts")
    parser.add_argument("--summary", type=Path, metavar="FILE", help="gets the totals too")
    parser.add_argument("--force", action="store_true", help="replace those two files")
    arguments, options = parser.parse_known_args()
    if arguments.summary == Path("-"):
        arguments.summary = None
    for path in (path for path in [arguments.rejects, arguments.summary] if path):
        if path.exists() and not (arguments.force and path.is_file()):
            parser.error(f"{path} exists; use --force to replace a file")
        if path.exists() and any(path.samefile(each) for name in arguments.inputs for each in files_under(name)):
            parser.error(f"{path} is also an input; write to another file")
    if not 1 <= arguments.shards <= 4096:
        parser.error("--shards must be from 1 to 4096")
    if arguments.output.exists() and (not arguments.output.is_dir() or any(arguments.output.iterdir())):
        parser.error(f"{arguments.output} exists; name a new folder")
    return arguments, options


def main() -> int:
    arguments, options = read_arguments()
    fendex = Fendex(arguments.fendex, os.getcwd(), arguments.memory)
    with SparkContext(conf=SparkConf().setAppName("fendex")) as spark:
        spark.setLogLevel("WARN")
        start = time.monotonic()
        outer = Path(tempfile.mkdtemp(prefix=".fendex-", dir=arguments.output.resolve().parent))
        try:
            outer.chmod(outer.stat().st_mode | 0o011)
            work = outer / secrets.token_hex(16)
            work.mkdir()
            usual_mode = work.stat().st_mode
            work.chmod(usual_mode | 0o011)
            build(spark, fendex, arguments, options, work)
            sealed = fendex.run("seal", str(work / "shards"), "--shards", str(arguments.shards), "--summary", "-")
            (work / "shards").chmod(usual_mode)
            publish(work, arguments, sealed.stdout)
        except Exception as failure:  # Spark wraps a task's error in several kinds of its own
            cause = re.search("fendex: error: .*", str(failure))
            print(cause[0] if cause else f"fendex: error: {failure}", file=sys.stderr)
            return 2
        finally:
            shutil.rmtree(outer, ignore_errors=True)
        summary = {**json.loads(sealed.stdout), "seconds": round(time.monotonic() - start, 2)}
    print(json.dumps(summary))
    return int(summary["rejected"] > 0 and "--skip-bad" not in options)


if __name__ == "__main__":
    sys.exit(main())
