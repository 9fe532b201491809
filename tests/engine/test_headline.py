"""The scripts behind `make bench` and its kin. Nothing here depends on a speed."""

import hashlib
import re
import sys

import pandas as pd
import pytest
from support import MPI_ENVIRONMENT, ROOT, parexp, run

from parexp import load, paths
from parexp.sweep import usable_cores

needs_two_cores = pytest.mark.skipif(usable_cores() < 2, reason="needs two cores")


def headline(out, *arguments, rounds=7, **options):
    script = [sys.executable, ROOT / "scripts/bench/headline.py", "--rounds", rounds, "--out", out]
    return run([*script, *arguments], env=MPI_ENVIRONMENT, **options)


def cells(shown, title):
    return re.search(rf"(?m)^\| {re.escape(title)} \| (.*) \|$", shown)[1].split(" | ")


def number(cell):
    return pytest.approx(float(cell.split()[0]), rel=0.006)


def test_a_cell_is_the_median_ratio_of_records_that_the_analysis_reads(tmp_path):
    shown = headline(tmp_path, "modexp-256", "avx2-P-256", "python-256", "python-64").stdout
    assert (tmp_path / "table.md").read_text(encoding="utf-8") == shown
    seconds = load(tmp_path / "python-256").pivot(index="round", columns="implementation")[
        "seconds"
    ]
    rival, _, ratio, *_ = cells(shown, "Python: modexp 256")
    assert (rival, number(ratio)) == ("gmpy2", (seconds["gmpy2"] / seconds["parexp"]).median())
    assert set(load(tmp_path / "python-64")["moduli"]) == {"distinct"}
    samples = load(tmp_path / "modexp-256").query("implementation != 'parexp'")
    fastest = samples.groupby("implementation")["seconds"].median().idxmin()
    assert cells(shown, "modexp 256")[0].split()[0] == fastest
    assert cells(shown, "64 kP P-256, without IFMA")[0] == "our single requests"
    assert "gmpy2" in parexp("summary", tmp_path).stdout
    assert "gmpy2" in parexp("compare", tmp_path, tmp_path).stdout


def test_a_target_is_judged_by_its_ratio(tmp_path):
    shown = headline(tmp_path, "python-64", "python-ecdsa", "--skip", "*-ecdsa").stdout
    rows, targets = shown.split("The targets are")
    title = "Python: modexp 64, new moduli"
    against, least, ratio, verdict = cells(targets, title)
    assert (against, least, ratio) == ("gmpy2", "0.8", cells(rows, title)[2])
    assert verdict == ("met" if float(ratio.split()[0]) >= 0.8 else "missed")
    assert "uG" not in shown


def test_arrays_of_words_race_a_loop(tmp_path):
    shown = headline(tmp_path, "python-words", rounds=1).stdout
    title = "Python: 100,000 modexp 62 in uint64 arrays, distinct moduli"
    assert cells(shown, title)[0] == "gmpy2"


def test_prepared_points_race_the_plain_call(tmp_path):
    shown = headline(tmp_path, "python-prepared", rounds=1).stdout
    title = "Python: MSM of 4,096 prepared points, BLS12-381"
    rivals = load(tmp_path / "python-prepared").query("implementation != 'parexp'")
    seconds = rivals.set_index("implementation")["seconds"]
    # The release races too, in a checkout where `make bench` has built it.
    assert set(seconds.index) - {"version 0.1.0"} == {"our multi_scalar_mult"}
    assert cells(shown, title)[0] == seconds.idxmin()


@needs_two_cores
def test_two_cores_are_the_better_of_ranks_and_threads(tmp_path):
    shown = headline(tmp_path, "kp-P-256", "lara-1024", rounds=3).stdout
    lara = load(tmp_path / "lara-1024").query("implementation == 'parexp'")
    seconds = lara.pivot(index="round", columns="schedule")["seconds"]
    speedup = cells(shown, "modexp 1024, Lara's method")[-1]
    assert number(speedup) == (seconds["serial"] / seconds["balanced"]).median()
    assert speedup.endswith("ranks")
    offers = load(tmp_path / "kp-P-256")[["ranks", "threads"]].drop_duplicates()
    assert sorted(offers.to_numpy().tolist()) == [[1, 1], [1, 2], [2, 1]]
    assert cells(shown, "kP P-256")[-1].endswith(("ranks", "threads"))


@needs_two_cores
def test_against_a_build_a_cell_is_its_time_over_this_one(tmp_path):
    shown = headline(
        tmp_path, "rsa-2048", "lara-*", "python-*", "--against", paths.build_dir()
    ).stdout
    ours = f"parexp@{hashlib.sha256(paths.library().read_bytes()).hexdigest()[:8]}"
    builds = load(tmp_path).query("implementation != 'parexp'")
    ratios = []
    for offer in ("ranks == 1 and threads == 1", "threads == 2", "ranks == 2"):
        seconds = pd.pivot(builds.query(offer), index=["launch", "round"], columns="implementation")
        ratios.append((seconds["seconds", f"{ours}-2"] / seconds["seconds", ours]).median())
    assert [number(cell) for cell in cells(shown, "RSA-2048 by CRT")[1:]] == ratios
    assert "Lara" not in shown and "Python" not in shown


def test_a_build_that_gives_other_answers_ends_the_race(tmp_path):
    (tmp_path / "other.c").write_text("int parexp_powmod(void) { return 0; }")
    link = ["-Wl,--no-as-needed", paths.library(), f"-Wl,-rpath,{paths.build_dir()}"]
    run(["cc", "-shared", "-fPIC", tmp_path / "other.c", *link, "-o", tmp_path / "other.so"])
    against = ["--one-core", "--against", tmp_path / "other.so"]
    assert "| kP P-256 |" in headline(tmp_path / "right", "kp-P-256", *against).stdout
    assert "wrong result" in headline(tmp_path / "wrong", "modexp-256", *against, status=3).stderr


@needs_two_cores
def test_file_jobs_are_raced_as_whole_processes(tmp_path):
    flags = ("file-sum", "file-e65537", "--file-rows", 300, "--against", paths.build_dir())
    shown = headline(tmp_path, *flags, rounds=1).stdout
    seconds = pd.read_csv(tmp_path / "file-jobs.csv").set_index(["row", "entry"])["seconds"]
    _, over_other, _, two_ranks, peak, *model = cells(shown, "`--sum` on P-256, x and y")
    times = seconds["file-sum"]
    assert over_other == f"{times['other build'] / times['one rank']:.2f}"
    assert two_ranks == f"{times['one rank'] / times['two ranks']:.2f}"
    assert 0 < int(peak) < 100 and len(model) == 2 and "are a model" in shown
