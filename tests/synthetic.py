"""Made-up records with known true values, for the tests of the analysis."""

import json
import re

import numpy as np
import pandas as pd

DEFAULTS = {
    "workload": "modexp",
    "case": "2048",
    "implementation": "parexp",
    "schedule": "serial",
    "recoding": "binary",
    "kernel": "plain",
    "coords": "none",
    "ranks": 1,
    "threads": 1,
    "batch": 1,
    "timing": "measured",
}
MINIMUM_COLUMNS = [*list(DEFAULTS)[:-1], "round", "seconds", "timing"]


def method(seconds, **axes):
    return DEFAULTS | axes | {"seconds": seconds}


def library(name, seconds, **axes):
    return method(seconds, implementation=name, recoding="none", kernel="none", **axes)


def usual(scale=1.0, **axes):
    """Serial 4 ms, two ranks 3.2 ms, the chain 2.4 ms, and libraries at 2.8 and 2 ms."""
    return [
        method(4e-3 * scale, **axes),
        method(3.2e-3 * scale, schedule="balanced", ranks=2, **axes),
        method(2.4e-3 * scale, schedule="chain", recoding="none", **axes),
        library("gmp", 2.8e-3 * scale, **axes),
        library("openssl", 2e-3 * scale, **axes),
    ]


def write_launch(
    folder, contenders, /, rounds=30, noise=0.002, drift=0.0, seed=1, cpu="Model A", **keys
):
    """Write a launch. `noise` is each sample's own, and `drift` is shared by a round."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(contenders).loc[np.tile(np.arange(len(contenders)), rounds)]
    table["round"] = np.repeat(np.arange(rounds), len(contenders))
    shared = np.repeat(rng.normal(0, drift, rounds), len(contenders))
    table["seconds"] *= np.exp(shared + rng.normal(0, noise, len(table)))
    folder.mkdir(parents=True, exist_ok=True)
    extra = [name for name in table if name not in MINIMUM_COLUMNS]
    table[MINIMUM_COLUMNS + extra].to_csv(folder / "samples.csv", index=False, float_format="%.9g")
    manifest = {
        "format_version": 1,
        "finished": True,
        "simulated": contenders[0]["timing"] == "simulated",
        "ranks": [{"rank": 0, "host": "node1", "cpu_model": cpu}],
    }
    (folder / "manifest.json").write_text(json.dumps(manifest | keys))
    return folder


def edit(path, pattern, replacement):
    """Rewrite a file by a regular expression, which must match."""
    text, count = re.subn(pattern, replacement, path.read_text(), flags=re.MULTILINE)
    assert count
    path.write_text(text)
