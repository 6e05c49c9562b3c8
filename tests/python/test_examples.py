"""The manual's examples that need the Python package."""

import re
import shlex
import sys

from manual import PAGES, ROOT, ManualCase, examples

PYTHON = shlex.quote(sys.executable)


class Examples(ManualCase):
    def test_commands_and_programs_run(self):
        for page in [PAGES[0], ROOT / "docs/recipes.md", ROOT / "docs/python.md"]:
            self.enter_samples()
            for command, shown in examples(page):
                with self.subTest(page=page.name, command=command):
                    self.run_example(re.sub("^python", PYTHON, command), shown)
            for program in re.findall(r"```python\n(.*?)```", page.read_text(), re.S):
                module = "-m doctest " if program.startswith(">>>") else ""
                with self.subTest(page=page.name, program=program):
                    self.run_example(f"{PYTHON} {module}{self.write('example.txt', program)}")
