"""`bench --terms`, which fails if any result is wrong. Nothing here depends on a speed."""

import json

import pandas as pd
from support import ROOT, engine, run

from parexp.stats import summarize
from parexp.stats.scaling import strong_scaling
from parexp.sweep import load_sweep, run_sweep


def bench(out, *flags, **options):
    done = engine("bench", *flags, "--rounds", 2, "--out", out, timeout=120, **options)
    return done, pd.read_csv(out / "samples.csv")


def test_batches_of_products_are_raced_on_two_ranks(tmp_path):
    flags = ["--bits", "9,1024", "--exponent-bits", 70, "--terms", "2,5", "--batch", 3]
    methods = ["--schedule", "windows", "--recoding", "straus,pippenger,binary", "--ranks", 2]
    done, samples = bench(tmp_path, "modexp", *flags, *methods, ranks=2)
    for _, case in samples.groupby(["case", "terms"]):
        ours = case.query("implementation == 'parexp' and ranks == 2")
        assert set(ours.recoding) == {"straus", "pippenger"}
        assert set(ours.schedule) == {"windows"}
        assert set(case.query("implementation == 'gmp'").ranks) == {1, 2}
        assert "serial" in set(case.query("implementation == 'parexp'").schedule)
    assert "--recoding binary does not work on many terms" in done.stderr
    assert '"bit_parts": 2' in json.dumps(json.loads((tmp_path / "manifest.json").read_text()))


def test_sums_are_raced_on_prime_and_binary_curves(tmp_path):
    _, samples = bench(tmp_path, "kp", "--curve", "secp256k1,sect113r1", "--terms", "3,40")
    assert len(samples.query("implementation == 'parexp'")) == 8


def test_a_contender_without_sums_goes_term_by_term_and_is_checked(tmp_path):
    source = (ROOT / "docs" / "examples" / "contender.c").read_text()
    wrong = "#include <gmp.h>\nvoid parexp_contender_powmod(mpz_t r) { mpz_set_ui(r, 1); }"
    for name, text, status in (("right", source, 0), ("wrong", wrong, 3)):
        library = tmp_path / f"{name}.so"
        run(["cc", "-shared", "-fPIC", "-x", "c", "-", "-lgmp", "-o", library], input=text)
        flags = ["--bits", 200, "--terms", 7, "--contender", library]
        done, samples = bench(tmp_path / name, "modexp", *flags, status=status)
        assert (name in set(samples.implementation)) == (status == 0)
    assert "a result for 7 terms is wrong" in done.stderr


def test_prepared_and_local_terms_are_swept_and_never_pooled(tmp_path):
    sweep = {"workload": "kp", "curve": "bn254", "terms": 41, "batch": 2, "schedule": "terms"}
    sweep |= {"prepared": [False, True], "local": [False, True], "ranks": [1, 2], "rounds": 2}
    assert run_sweep(load_sweep(sweep | {"libraries": "none"}), tmp_path / "out", "local") == 0
    summary = summarize(tmp_path / "out")
    ours = summary.table.query("implementation == 'parexp'")
    forms = set(ours[["prepared", "local", "ranks", "processors"]].itertuples(index=False))
    assert forms == {(a, b, ranks, ranks) for a in (0, 1) for b in (0, 1) for ranks in (1, 2)}
    assert (ours["table_bytes"].gt(0) == ours["prepared"]).all()
    assert (ours["table_seconds"].gt(0) == ours["prepared"]).all()
    series = set(strong_scaling(summary)["series"])
    assert len(series) == 4
    assert any("41 prepared rank-local terms" in name for name in series)
