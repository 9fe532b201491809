"""The user's own partition, and plans that follow the ranks' paces."""

import json
import random

import pandas as pd
import pytest
from division_clock import engine_on_division_clock
from support import engine, mpirun


def plan(*flags):
    return json.loads(engine("plan", "--bits", 1024, "--phi", 1.14, "--json", *flags).stdout)


@pytest.mark.parametrize(("ranks", "flags"), [(3, []), (4, []), (None, ["--threads", 3])])
def test_powers_at_the_given_cuts(ranks, flags):
    rng = random.Random(7)
    modulus = rng.getrandbits(300)
    rows = [(rng.getrandbits(300), rng.getrandbits(bits)) for bits in (1024, 1000, 700, 5, 0)]
    text = "base,exponent\n" + "".join(f"{g},{e}\n" for g, e in rows)
    flags = ["--input", "-", "--modulus", modulus, "--cuts", "600,900", "--verbose", *flags]
    done = engine("modexp", *flags, input=text, ranks=ranks)
    assert [int(line, 16) for line in done.stdout.split()] == [pow(g, e, modulus) for g, e in rows]
    assert "schedule cuts" in done.stderr
    assert "cuts 600 900 " in done.stderr


def test_a_multiple_at_the_given_cuts():
    request = ["kp", "--curve", "secp256k1", "--scalar", hex(2**255 + 12345)]
    assert engine(*request, "--cuts", 200, ranks=2).stdout == engine(*request).stdout


def test_plan_predicts_the_given_cuts():
    balanced = plan("--ranks", 3)
    same = plan("--cuts", ",".join(map(str, balanced["cuts"][:-1])))
    assert (same["schedule"], same["ranks"], same["cuts"]) == ("cuts", 3, balanced["cuts"])
    assert same["predicted_speedup"] == pytest.approx(balanced["predicted_speedup"], rel=0.01)
    # The top part is then 1,004 bits with their additions, and 20 more squarings.
    expected = 1024 * 1.57 / (1004 * 1.57 + 20)
    assert plan("--cuts", "10,20")["predicted_speedup"] == pytest.approx(expected, rel=0.01)


def test_bench_times_the_cuts_beside_the_papers_partitions(tmp_path):
    flags = ["--bits", 1024, "--cuts", "600,900", "--rounds", 2, "--out", tmp_path]
    engine("bench", "modexp", *flags, ranks=3)
    samples = pd.read_csv(tmp_path / "samples.csv").query("ranks == 3")
    assert set(zip(samples.schedule, samples.cuts, strict=True)) == {
        ("uniform", "none"),
        ("balanced", "none"),
        ("cuts", "600_900"),
    }


@pytest.mark.parametrize("command", ["modexp", "plan", "bench"])
@pytest.mark.parametrize(
    ("cuts", "cause"),
    [
        ("900,600", "600 is out of order"),
        ("600,600", "600 is out of order"),
        ("600,1024", "1024 is out of range"),
        ("0,600", "0"),
        ("600,x", "x"),
    ],
)
def test_bad_cuts_are_refused_by_name(command, cuts, cause, tmp_path):
    flags = {
        "modexp": ["--base", 2, "--exponent", 2**1023, "--modulus", 11],
        "plan": ["--bits", 1024],
        "bench": ["modexp", "--bits", 1024, "--out", tmp_path],
    }[command]
    error = engine(command, *flags, "--cuts", cuts, status=2).stderr
    assert "--cuts" in error
    assert cause in error


@pytest.mark.parametrize("command", ["modexp", "bench"])
def test_cuts_need_a_rank_for_each_part(command, tmp_path):
    flags = ["--base", 2, "--exponent", 2**1023, "--modulus", 11]
    flags = flags if command == "modexp" else ["modexp", "--out", tmp_path]
    assert "mpirun -n 3" in engine(command, *flags, "--cuts", "600,900", status=2).stderr


def test_a_rank_that_turns_out_slow_gets_less_and_that_is_recorded(tmp_path):
    """Rank 1 divides eight times as slowly, which start-up does not see."""
    flags = ["--bits", 512, "--schedule", "balanced", "--recoding", "binary", "--kernel", "plain"]
    flags += ["--ranks", 2, "--rounds", 10, "--out", tmp_path / "out"]
    slowed = engine_on_division_clock(tmp_path, rank_1_seconds=8)
    mpirun(2, *slowed, "bench", "modexp", *flags)
    replans = pd.read_csv(tmp_path / "out" / "replans.csv", dtype=str)
    # Equal ranks cut at about 375 of the 512 bits.
    assert replans.part_ends.map(lambda ends: int(ends.split("_")[0])).median() < 250
    assert set(replans.schedule) == {"balanced"}


@pytest.mark.parametrize("name", ["PALS_RANKID", "ALPS_APP_PE", "PMI_ID", "PMIX_RANK"])
def test_only_a_launchers_first_copy_prints(name):
    assert engine("list", env={name: "0"}).stdout
    assert not engine("list", env={name: "1"}).stdout
