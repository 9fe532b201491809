"""`parexp-mpi bench`: what it runs, checks and records. Nothing here depends on a speed."""

import json
import os
import signal
import subprocess
import time

import pandas as pd
import pytest
from division_clock import engine_on_division_clock
from support import available, engine, run

from parexp import paths


def bench(folder, *arguments, rounds=2, **options):
    done = engine("bench", *arguments, "--out", folder, "--rounds", rounds, **options)
    return (*records(folder), done)


def records(folder):
    return pd.read_csv(folder / "samples.csv"), json.loads((folder / "manifest.json").read_text())


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bench")
    flags = ["--schedule", "balanced,pipeline", "--recoding", "binary,naf", "--kernel", "plain"]
    flags += ["--bits", 256, "--exponent-bits", 100, "--ranks", "2..4", "--trace"]
    return (folder, *bench(folder, "modexp", *flags, rounds=8, ranks=3))


def test_baselines_chain_and_peers_are_added(sweep):
    _, samples, _, done = sweep
    ours = samples[samples.implementation == "parexp"]
    assert set(zip(ours.schedule, ours.recoding, ours.ranks, strict=True)) == {
        ("serial", "binary", 1),
        ("chain", "none", 1),
        *((schedule, "binary", ranks) for schedule in ("balanced", "pipeline") for ranks in (2, 3)),
    }
    assert set(ours.kernel) == {"plain"}
    assert set(samples.implementation) == {"parexp", *available("peers")} - {"libsecp256k1"}
    assert set(samples.exponent_bits) == {100}
    assert "not constant-time" in done.stdout


def test_every_round_has_everyone_in_a_new_order(sweep):
    _, samples, manifest, _ = sweep
    names = samples.implementation + samples.schedule + samples.ranks.astype(str)
    orders = names.groupby(samples["round"]).agg(tuple)
    assert list(orders.index) == list(range(8))
    assert len({frozenset(order) for order in orders}) == 1
    assert len(set(orders)) > 4
    assert (samples.seconds > 0).all()
    assert manifest["finished"]
    assert manifest["cases"][0]["stopped_by"] == "rounds"


def test_the_manifest_has_plans_ranks_and_reasons(sweep):
    _, _, manifest, _ = sweep
    assert [rank["rank"] for rank in manifest["ranks"]] == [0, 1, 2]
    assert manifest["phi"] > 0
    link = manifest["link"]
    assert link["send"] > 0 and link["send_per_byte"] >= 0
    arrival = link["latency"] + 256 * link["latency_per_byte"]
    assert 0 < manifest["message_seconds"] == pytest.approx(arrival)
    assert len(manifest["plans"]) == 5
    assert all(plan["cuts"][-1] == 100 for plan in manifest["plans"])
    reasons = {(skip["recoding"], skip["ranks"]): skip["reason"] for skip in manifest["skipped"]}
    assert "curves only" in reasons["naf", 2]
    assert "mpirun -n 4" in reasons["binary", 4]


@pytest.mark.parametrize("batch", [1, 3])
def test_auto_is_counted_and_traced_on_longer_scalars_than_it_was_given(tmp_path, batch):
    """The scalar 2^521 - 1 is only half as long once it is reduced by the order."""
    flags = ["--curve", "P-521", "--recoding", "binary", "--density", 1, "--kernel", "montgomery"]
    bench(tmp_path, "kp", *flags, "--batch", batch, "--trace", rounds=1)
    counts = pd.read_csv(tmp_path / "counts.csv")
    assert set(counts.doublings) == set(counts.additions) == {520 * batch}
    assert not pd.read_csv(tmp_path / "trace.csv").empty


def test_counts_and_traces_cover_every_rank(sweep):
    folder = sweep[0]
    query = "schedule == 'pipeline' and ranks == 3"
    counts = pd.read_csv(folder / "counts.csv").query(query)
    assert list(counts["rank"]) == ["0", "1", "2", "critical"]
    assert counts.squarings.iloc[0] == 99
    trace = pd.read_csv(folder / "trace.csv").query(query)
    for _, spans in trace.groupby("rank"):
        assert set(spans.activity) == {"compute", "wait", "message"}
        assert (spans.start.to_numpy()[1:] >= spans.end.to_numpy()[:-1]).all()
    assert set(trace["rank"]) == {0, 1, 2}


def test_ranks_without_a_core_are_marked(tmp_path):
    cpu = min(os.sched_getaffinity(0))
    flags = ["modexp", "--bits", 128, "--schedule", "pipeline", "--threads", "1,2"]
    done = run(
        ["taskset", "-c", cpu, paths.engine(), "bench", *flags, "--rounds", 1, "--out", tmp_path]
    )
    samples, _ = records(tmp_path)
    assert set(zip(samples.threads, samples.timing, strict=True)) == {
        (1, "measured"),
        (2, "oversubscribed"),
    }
    assert done.stderr.count("--bind-to none") == (os.cpu_count() > 1)


@pytest.mark.parametrize(
    ("curve", "kind"), [("random:40", "prime"), ("secp256k1", "prime"), ("sect163k1", "binary")]
)
def test_every_combination_of_axes_is_right(tmp_path, curve, kind):
    """bench checks each result against an independent answer, and fails on a wrong one."""
    lists = {
        "schedule": available("schedules"),
        "recoding": available("recodings", on=kind),
        "kernel": available("kernels", on=kind, threaded=False),
        "coords": available("coords", on=kind),
    }
    if curve == "secp256k1":
        lists["recoding"] = ["glv"]
    flags = [word for axis, names in lists.items() for word in (f"--{axis}", ",".join(names))]
    flags += ["--curve", curve, "--batch", 3, "--ranks", 2]
    samples, manifest, _ = bench(tmp_path, "kp", *flags, rounds=1, ranks=2)
    ran = samples.query("implementation == 'parexp' and schedule != 'chain'")
    for axis, names in lists.items():
        assert set(ran[axis]) == set(names) - ({"glv"} if curve == "random:40" else set())
    for skip in manifest["skipped"]:
        undigited = skip["schedule"] == "pipeline" and skip["recoding"] in {"jsf", "dbns", "ladder"}
        assert undigited or skip["recoding"] == "glv", skip


def test_batches_record_latency_and_throughput(tmp_path):
    flags = ["--bits", 512, "--batch", 5, "--schedule", "serial", "--recoding", "binary"]
    flags += ["--kernel", "plain", "--rounds", 2, "--out", tmp_path / "out"]
    run([*engine_on_division_clock(tmp_path), "bench", "modexp", *flags])
    samples, _ = records(tmp_path / "out")
    assert (samples.latency <= 5.0001 * samples.seconds).all()
    # The requests wait for 1, 2, 3, 4 and 5 requests' time.
    ours = samples.query("schedule == 'serial' and implementation == 'parexp'")
    assert list(ours.latency / ours.seconds) == pytest.approx([3, 3], rel=0.05)
    assert (samples.throughput * samples.seconds).to_numpy() == pytest.approx(1, rel=1e-5)


@pytest.mark.parametrize("workload", ["modexp", "modmul"])
def test_short_operations_are_chained(tmp_path, workload):
    samples, _, _ = bench(tmp_path, workload, "--bits", 32)
    assert (samples["repeat"] > 10).all()


@pytest.mark.parametrize(
    ("flags", "rule"),
    [(["--precision", "90%", "--seconds", 100], "precision"), (["--seconds", 0.0001], "seconds")],
)
def test_stopping_rules(tmp_path, flags, rule):
    engine("bench", "modexp", "--bits", 256, "--out", tmp_path, *flags)
    assert records(tmp_path)[1]["cases"][0]["stopped_by"] == rule


def test_a_wrong_answer_is_caught(tmp_path):
    source = tmp_path / "faulty.c"
    source.write_text(
        "#include <gmp.h>\n"
        "void mpz_powm(mpz_ptr r, mpz_srcptr g, mpz_srcptr e, mpz_srcptr m) { mpz_set_ui(r, 42); }"
    )
    run(["mpicc", "-shared", "-fPIC", "-o", tmp_path / "faulty.so", source, "-lgmp"])
    faulty = {"LD_PRELOAD": str(tmp_path / "faulty.so")}
    samples, manifest, done = bench(tmp_path / "out", "modexp", "--bits", 256, env=faulty, status=3)
    assert "wrong result" in done.stderr
    assert samples.empty
    assert not manifest["finished"]


def test_earlier_results_are_never_overwritten(tmp_path):
    bench(tmp_path, "modexp", "--bits", 128)
    before = (tmp_path / "samples.csv").read_bytes()
    bench(tmp_path, "modexp", "--bits", 128, "--first-round", 2)
    assert (tmp_path / "samples.csv").read_bytes() == before
    assert set(records(tmp_path / "launch-2")[0]["round"]) == {2, 3}


def test_an_unwritable_folder_is_refused_before_any_work(tmp_path):
    (tmp_path / "file").touch()
    flags = ["--bits", 1_000_000, "--out", tmp_path / "file" / "out"]
    done = engine("bench", "modexp", *flags, ranks=2, status=2, timeout=60)
    assert str(tmp_path / "file") in done.stderr


def test_a_signal_keeps_whole_rounds(tmp_path):
    flags = ["bench", "modexp", "--bits", "512", "--rounds", "1000000", "--out", tmp_path]
    with subprocess.Popen([paths.engine(), *flags], stdout=subprocess.DEVNULL) as process:
        samples = tmp_path / "samples.csv"
        while process.poll() is None and not (samples.exists() and samples.stat().st_size > 2000):
            time.sleep(0.01)
        process.send_signal(signal.SIGUSR1)
        assert process.wait(60) == 5
    rows, manifest = records(tmp_path)
    assert rows.groupby("round").size().nunique() == 1
    assert not manifest["finished"]
    assert manifest["cases"][0]["rounds"] == rows["round"].nunique()
