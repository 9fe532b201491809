"""Runs the C tests of laws and of long sequences on several ranks."""

import os
import re

import pytest
from support import available_lanes, mpirun

from parexp import paths

ON_ONE_RANK = [
    r"x modexp .* schedule serial",
    r"x kp .* schedule serial",
    r"schedule per-request.* 2 threads x 1",
    r"schedule pipeline.* 2 threads x 1",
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


@pytest.mark.parametrize("ranks", [2, 3, 8])
def test_every_operation_keeps_the_laws(ranks):
    assert not mpirun(ranks, paths.build_dir() / "tests" / "test_laws", "launched").stderr


@pytest.mark.parametrize(("ranks", "calls"), [(1, 4000), (2, 4000), (3, 3000), (8, 3500)])
def test_thousands_of_calls_on_one_context(ranks, calls):
    """They must reach every path that `auto` can take. The order in which ranks answer is real and
    steers some choices, so further seeds follow as long as a path is missing."""
    program = paths.build_dir() / "tests" / "test_sequences"
    expected = ON_ONE_RANK if ranks == 1 else ON_RANKS + ON_MANY_RANKS * (ranks == 8)
    if available_lanes():
        expected = expected + [path.format("1" if ranks == 1 else "[2-8]") for path in IN_LANES]
        expected += [r"kernel parallel-\S+, .* 1 ranks x 2"] * (ranks == 1)
    for seed in range(ranks, ranks + 12):
        plans = mpirun(ranks, program, seed, calls).stdout
        expected = [path for path in expected if not re.search(f"^auto: .*{path}", plans, re.M)]
        if not expected:
            break
    assert expected == []
    for seed in range(100, 120) if os.environ.get("PAREXP_TEST_FULL") else ():
        mpirun(ranks, program, seed, calls)


@pytest.mark.parametrize("switch", [{"PAREXP_DISABLE": "ifma"}, {"PAREXP_PORTABLE": "1"}])
@pytest.mark.parametrize("ranks", [1, 3])
def test_the_same_with_the_kernels_of_older_processors(ranks, switch):
    """The AVX2 lanes round upwards, and must go on doing so after they ask whether to stop."""
    program = paths.build_dir() / "tests" / "test_sequences"
    assert "auto: " in mpirun(ranks, program, ranks, 4000 // ranks, env=switch).stdout
