"""tests/c/test_sequences.c on several ranks, which must reach every path that `auto` can take."""

import os
import re

import pytest
from support import available, mpirun

from parexp import paths

ON_ONE_RANK = [
    r"x modexp .* schedule serial",
    r"x kp .* schedule serial",
    r"schedule per-request.* 2 threads x 1",
    r"schedule pipeline.* 2 threads x 1",
    r"kernel parallel-\S+, .* 1 ranks x 2",
    r"new method",
    r"table .*: comb",
    r"table .*: bgmw",
    r"copies on threads",
    r"recoding straus",
    r"recoding batched-straus",
    r"recoding pippenger",
]
ON_RANKS = [
    r"schedule per-request.* [2-8] ranks",
    r"schedule pipeline.* [2-8] ranks",
    r"schedule balanced.* [2-8] ranks",
    r"new cuts",
    r"new method",
    r" [2-8] slices x \d copies on ranks",
    r" slices x [2-8] copies on ranks",
    r"schedule terms.* [2-8] ranks",
    r"schedule windows.* [2-8] ranks",
]
ON_MANY_RANKS = [r"schedule grouped", r"schedule tiles.* [4-8] ranks x 1"]
IN_LANES = [
    r"x modexp .* kernel lanes-.* {} ranks",
    r"x kp .* kernel lanes-.* {} ranks",
    r"terms on .* kernel lanes-.* {} ranks",
    r"table .* kernel lanes-.* {} copies",
]


@pytest.mark.parametrize(("ranks", "calls"), [(1, 4000), (2, 4000), (3, 3000), (8, 2000)])
def test_thousands_of_calls_on_one_context(ranks, calls):
    program = paths.build_dir() / "tests" / "test_sequences"
    expected = ON_ONE_RANK if ranks == 1 else ON_RANKS + ON_MANY_RANKS * (ranks == 8)
    if any(name.startswith("lanes-") for name in available("kernels")):
        expected = expected + [path.format("1" if ranks == 1 else "[2-8]") for path in IN_LANES]
    plans = mpirun(ranks, program, ranks, calls).stdout
    assert [path for path in expected if not re.search(f"^auto: .*{path}", plans, re.M)] == []
    for seed in range(100, 120) if os.environ.get("PAREXP_TEST_FULL") else ():
        mpirun(ranks, program, seed, calls)
