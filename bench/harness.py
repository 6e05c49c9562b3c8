"""Times commands in turn, so that a noisy machine disturbs them alike."""

import os
import shlex
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

# A virtual machine may hand free memory back to its host within seconds, and is slow to get it again.
# With this set, each timed run follows an untimed one of the same command, and reuses its memory.
WARM_UP = bool(os.environ.get("FENDEX_BENCH_WARM"))


@dataclass
class Run:
    """A shell command that writes only under `out/`."""

    name: str
    command: str
    found: Callable[[], object] = lambda: ""
    rounds: int = 0  # fewer than the others, for a slow one
    scale: float = 1  # from a sample to the whole
    statuses: tuple[int, ...] = (0,)
    before: str = ""  # a command that prepares `out/`, and is not timed
    times: list[float] = field(default_factory=list)
    cpu_times: list[float] = field(default_factory=list)
    peak_mib: float = 0
    written_mb: float = 0
    result: object = ""

    @property
    def seconds(self) -> float:
        return statistics.median(self.times) * self.scale

    def prepare(self) -> None:
        shutil.rmtree("out", ignore_errors=True)
        os.mkdir("out")
        if self.before:
            output_of(self.before)
        os.sync()

    def once(self) -> None:
        if WARM_UP:
            self.prepare()
            subprocess.run(self.command, shell=True, stdin=subprocess.DEVNULL, capture_output=True)
        self.prepare()
        with open("stdout", "wb") as out, open("stderr", "wb") as err:
            start = time.perf_counter()
            child = subprocess.Popen(self.command, shell=True, stdin=subprocess.DEVNULL, stdout=out, stderr=err)
            _, status, usage = os.wait4(child.pid, 0)
            self.times.append(time.perf_counter() - start)
            child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in self.statuses:
            raise SystemExit(f"{self.command} failed:\n{Path('stderr').read_text()[-2000:]}")
        self.cpu_times.append(usage.ru_utime + usage.ru_stime)
        self.peak_mib = max(self.peak_mib, usage.ru_maxrss / 1024)
        self.written_mb = sum(path.stat().st_size for path in Path("out").rglob("*")) / 1e6
        self.result = self.result or self.found()


def is_installed(run: Run) -> bool:
    program = next(word for word in shlex.split(run.command) if "=" not in word)
    if not shutil.which(program):
        print(f"Not installed, so left out: {run.name} ({program})")
    return shutil.which(program) is not None


def race(title: str, runs: list[Run], rounds: int) -> None:
    print(f"\n## {title}\n", flush=True)
    runs = [run for run in runs if is_installed(run)]
    for number in range(rounds):
        for run in runs:
            if number < (run.rounds or rounds):
                run.once()
    print("| Run | Seconds | Range | CPU seconds | Peak MiB | Wrote MB | Found |\n|" + " --- |" * 7)
    for run in runs:
        found = f"{run.result:,}" if isinstance(run.result, int) else run.result
        print(
            f"| {run.name} | {run.seconds:.3g} | {min(run.times) * run.scale:.3g} to {max(run.times) * run.scale:.3g}"
            f" | {statistics.median(run.cpu_times) * run.scale:.3g} | {run.peak_mib:,.0f} | {run.written_mb:,.0f}"
            f" | {found} |",
            flush=True,
        )
    print()


def ratio(what: str, above: Run, below: Run) -> None:
    if above.times and below.times:
        print(f"- {what}: {above.seconds / below.seconds:.2f}", flush=True)


def output_of(command: str) -> str:
    return subprocess.run(command, shell=True, check=True, capture_output=True, text=True).stdout.strip()
