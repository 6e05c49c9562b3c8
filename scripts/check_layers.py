"""Checks that each folder of src/ includes only what docs/architecture.md allows, and that nothing forms a circle."""

import re
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# What only some layers may use.
RESERVED = {
    r"<\w*intrin\.h>|<arm_neon\.h>": {"kernel"},
    r"\bsqlite3_\w+\(": {"store", "sqlite"},
    r"\b(f?printf|f?puts|perror|exit|abort)\(": {"cli"},
    # Nothing else asks which form it has.
    r'\b[A-Z_]+_(READER|WRITER)\b|"formats/\w+/': {"formats"},
}


def allowed_layers() -> dict[str, set[str]]:
    rows = re.findall(r"^\| `src/(\w+)` \|.*\| (.*) \|$", (ROOT / "docs/architecture.md").read_text(), re.M)
    return {layer: {layer, *uses.split(", ")} for layer, uses in rows}


def violations() -> list[str]:
    allowed = allowed_layers()
    found = []
    for path in sorted(ROOT.glob("src/*/**/*.[ch]")):
        layer, text = path.relative_to(ROOT).parts[1], path.read_text()
        for used in set(re.findall(r'#include "(\w+)/', text)) - allowed.get(layer, set()):
            found.append(f"{path.relative_to(ROOT)}: {layer} may not include {used}")
        for pattern, owners in RESERVED.items():
            if layer not in owners and (match := re.search(pattern, text)):
                found.append(f"{path.relative_to(ROOT)}: {match[0]} belongs in {' or '.join(sorted(owners))}")
    return found


def circles() -> list[str]:
    """A file and its header count as one module."""
    uses: dict[str, set[str]] = {}
    for path in ROOT.glob("src/*/**/*.[ch]"):
        module = str(path.relative_to(ROOT / "src").with_suffix(""))
        uses.setdefault(module, set()).update(set(re.findall(r'#include "(.*)\.h"', path.read_text())) - {module})
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        return ["these include each other: " + ", ".join(error.args[1])]
    return []


if __name__ == "__main__":
    sys.exit("\n".join(violations() + circles()) or 0)
