"""The script behind `make bench`. Nothing here depends on a speed."""

import re
import sys

import pandas as pd
import pytest
from support import MPI_ENVIRONMENT, ROOT, run

from parexp import paths
from parexp.sweep import usable_cores

pytestmark = pytest.mark.skipif(
    not (paths.build_dir() / "race").exists(), reason="`make test-python` builds build/race"
)


def headline(*arguments, **options):
    script = [sys.executable, ROOT / "scripts/bench/headline.py", "--seconds", 0]
    return run([*script, *arguments], env=MPI_ENVIRONMENT, **options)


def test_a_cell_is_the_median_ratio_of_the_samples_that_are_kept(tmp_path):
    shown = headline("modexp-256", "e65537-new", "python-256", "--out", tmp_path).stdout
    assert (tmp_path / "table.md").read_text(encoding="utf-8") == shown
    peer, ratio = re.search(r"\| modexp 256 \| (\S+) [\d.]+ \| \S+ \| (\S+) \[", shown).groups()
    samples = pd.read_csv(tmp_path / "samples.csv").query("row == 'modexp-256'")
    seconds = samples.pivot(index="round", columns="entry", values="seconds")
    assert peer == seconds.drop(columns="one core").median().idxmin()
    assert float(ratio) == pytest.approx((seconds[peer] / seconds["one core"]).median(), rel=0.006)
    assert "new modulus" in shown and "gmpy2" in shown


@pytest.mark.skipif(usable_cores() < 2, reason="needs two cores")
def test_one_core_and_two_take_turns_in_the_same_rounds(tmp_path):
    shown = headline("modexp-1024", "lara-1024", "--rounds", 3, "--out", tmp_path).stdout
    samples = pd.read_csv(tmp_path / "samples.csv")
    assert "threads" not in set(samples.query("row == 'lara-1024'")["entry"])
    seconds = samples.query("row == 'modexp-1024'").pivot(index="round", columns="entry")["seconds"]
    assert len(seconds) == 3 and seconds[["one core", "threads", "ranks"]].notna().all(axis=None)
    gains = seconds[["threads", "ranks"]].rdiv(seconds["one core"], axis=0).median()
    gain, shape = re.search(r"\| modexp 1024 \|.* (\S+) (\w+) \|\n", shown).groups()
    assert (shape, float(gain)) == (gains.idxmax(), pytest.approx(gains.max(), rel=0.006))


def test_a_build_that_gives_other_answers_ends_the_race(tmp_path):
    (tmp_path / "other.c").write_text("int parexp_powmod(void) { return 0; }")
    link = ["-Wl,--no-as-needed", paths.library(), f"-Wl,-rpath,{paths.build_dir()}"]
    run(["cc", "-shared", "-fPIC", tmp_path / "other.c", *link, "-o", tmp_path / "other.so"])
    against = ["--one-core", "--against", tmp_path / "other.so"]
    assert "| kP P-256 |" in headline("kp-P-256", *against).stdout
    assert "answer differs" in headline("modexp-256", *against, status=3).stderr
