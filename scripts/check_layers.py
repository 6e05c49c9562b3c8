"""Checks that each folder of src/ includes only what docs/architecture.md allows, and that nothing forms a circle."""

import re
import sys
from graphlib import CycleError, TopologicalSorter
from os.path import dirname, splitext
from pathlib import Path
from typing import Callable

ROOT = Path(__file__).resolve().parent.parent
# What only some layers may use.
RESERVED = {
    r"<\w*intrin\.h>|<arm_neon\.h>": {"kernel"},
    r"\bsqlite3_\w+\(": {"io/database", "index/store", "sqlite"},
    r"\b(f?printf|f?puts|perror|exit|abort)\(": {"cli"},
    # Nothing else asks which form it has.
    r'\b[A-Z_]+_(READER|WRITER)\b|"forms/\w+/': {"forms"},
}
SOURCES = {str(path.relative_to(ROOT / "src")): path.read_text() for path in sorted(ROOT.glob("src/*/**/*.[ch]"))}
INCLUDES = {name: re.findall(r'#include "(.*)"', text) for name, text in SOURCES.items()}


def allowed_layers() -> dict[str, set[str]]:
    """A layer may also include what its own layers may."""
    rows = re.findall(r"^\| `([\w/]+)/` \|.*\| (.*) \|$", (ROOT / "docs/architecture.md").read_text(), re.M)
    allowed: dict[str, set[str]] = {"nothing": set()}
    for layer, uses in rows:
        allowed[layer] = {layer}.union(*(allowed[used] for used in uses.split(", ")))
    return allowed


def violations() -> list[str]:
    allowed = allowed_layers()

    def layer_of(name: str) -> str:
        return next((layer for layer in allowed if name.startswith(layer + "/")), name)

    found = []
    for name, text in SOURCES.items():
        layer = layer_of(name)
        for used in INCLUDES[name]:
            if layer_of(used) not in allowed.get(layer, set()):
                found.append(f"src/{name}: {layer} may not include {used}")
        for pattern, owners in RESERVED.items():
            if not {layer, dirname(name)} & owners and (match := re.search(pattern, text)):
                found.append(f"src/{name}: {match[0]} belongs in {' or '.join(sorted(owners))}")
    return found


def circles(unit_of: Callable[[str], str]) -> list[str]:
    uses: dict[str, set[str]] = {}
    for name, included in INCLUDES.items():
        uses.setdefault(unit_of(name), set()).update(set(map(unit_of, included)) - {unit_of(name)})
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        return ["these include each other: " + ", ".join(error.args[1])]
    return []


if __name__ == "__main__":
    modules, folders = circles(lambda name: splitext(name)[0]), circles(dirname)
    sys.exit("\n".join(violations() + modules + folders + circles(lambda name: name.split("/")[0])) or 0)
