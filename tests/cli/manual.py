"""Runs the examples of the manual in a copy of docs/samples."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from support import BUILD, Case

ROOT = Path(__file__).resolve().parent.parent.parent
SAMPLES = ROOT / "docs/samples"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
COMMAND = r"(?:.*\\\n)*.*"
OUTPUT = r"(?:\n*    (?!\$ ).*\n)*"
EXAMPLE = re.compile(rf"^    (?:\$ ({COMMAND})\n({OUTPUT})|((?:python -m )?fendex {COMMAND}))", re.M)


def examples(page):
    """Each command, with its output if it follows a prompt. One with a placeholder in capitals is a synopsis."""
    for prompted, output, plain in EXAMPLE.findall(page.read_text()):
        if prompted:
            yield prompted, re.sub(r"(?m)^    ", "", output)
        elif not re.search(r"\b(DB|INPUT|FILE)\b", plain):
            yield plain, None


class ManualCase(Case):
    def enter_samples(self):
        self.setUp()
        shutil.copytree(SAMPLES, ".", dirs_exist_ok=True)

    def run_example(self, command, shown=None):
        """In `shown`, an ellipsis stands for any text."""
        environment = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"}
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        if command.startswith("fendex serve"):
            with subprocess.Popen(f"exec {command} --port 0", shell=True, env=environment, **streams) as server:
                first = server.stdout.readline().decode()
                server.terminate()
            self.assertIn("http://127.0.0.1:", first)
            return
        done = subprocess.run(command, shell=True, env=environment, text=True, timeout=600, **streams)
        statuses = [2] if "fendex: error:" in (shown or "") else [0, 1] if command.startswith("fendex check") else [0]
        self.assertIn(done.returncode, statuses, done.stdout)
        if shown is not None:
            pattern = ".*".join(map(re.escape, shown.split("…")))
            self.assertTrue(re.fullmatch(pattern, done.stdout, re.S), f"{command} printed:\n{done.stdout}")
