"""What the records of version 0.1.0 lack, and what stands in for it.

A column that they lack needs nothing here: it gets its default from `columns`.
"""

import hashlib
import math
import os

import pandas as pd

from parexp.records.manifest import Launch, entries

# `parexp reproduce` made a single pass, with its sweeps directly in the paper's folder.
SINGLE_PASS = ""


def _path_ids(launch: Launch) -> dict[str, str]:
    """An id for each case that came from a curve file, made from the file's path."""
    lists = (launch.flag(flag) for flag in ("curve", "curve-file"))
    given = [word for words in lists if words for word in words.split(",")]
    cases = dict.fromkeys(str(plan.get("case")) for plan in entries(launch.manifest, "plans"))
    ids = {}
    for case, word in zip(cases, given, strict=True) if len(cases) == len(given) else ():
        if "/" in word or "." in word:
            digest = hashlib.sha256(os.path.normpath(word).encode(errors="replace")).digest()
            ids[case] = "".join("bcdfghjkmnpqrstv"[byte % 16] for byte in digest[:10])
    return ids


def curve_ids(launches: list[Launch]) -> dict[tuple[str, str], str]:
    """By launch and case, an id for each curve file whose plans have no `curve_id`.

    The file's path stands in. A resumed sweep has both kinds of record, and then the path leads to
    the real id.
    """
    real, lacking = {}, {}
    for launch in launches:
        paths = _path_ids(launch)
        for plan in entries(launch.manifest, "plans"):
            path = paths.get(case := str(plan.get("case")))
            if path and plan.get("curve_id"):
                real[path] = str(plan["curve_id"])
            elif path and plan.get("curve_id") is None:
                lacking[launch.name, case] = path
    return {key: real.get(path, path) for key, path in lacking.items()}


def rows_per_round(rounds: "pd.Series[int]", recorded: range) -> int:
    """The fullest round stands in for the manifest's count, unless it may be a torn first."""
    return int(rounds.value_counts().max()) if rounds.nunique() > 1 or len(recorded) == 1 else 0


def count_error(mean: float, exponent_bits: int) -> float:
    """A bound on the standard error of a count that was kept as one mean, of 20 scalars or more.

    No count varies more than the number of set bits does, by 1/√n of its mean.
    """
    return mean / math.sqrt(exponent_bits * 20)
