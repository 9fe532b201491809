"""Fails if a folder of the engine includes one that comes after it: check_layers.py [ENGINE]."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = ("base", "arith", "ranks", "io", "tune", "ops", "api", "bench", "survey", "cli")
INCLUDE = re.compile(r'\s*#\s*include\s*["<](?:\.\.?/)*(\w+)/')  # the first folder


def faults(engine: Path) -> Iterator[str]:
    for path in sorted(engine.glob("*/**/*.[ch]")):
        own = path.relative_to(engine).parts[0]
        if own not in LAYERS:
            yield f"{path}: the folder {own} has no place in LAYERS of {Path(__file__).name}"
            continue
        later = LAYERS[LAYERS.index(own) + 1 :]
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if (found := INCLUDE.match(line)) and found[1] in later:
                yield f"{path}:{number}: {own} may not include {found[1]}, which comes after it"


if __name__ == "__main__":
    found = list(faults(Path(sys.argv[1] if len(sys.argv) > 1 else "src/engine")))
    sys.exit("\n".join(found) or None)
