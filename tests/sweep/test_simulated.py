"""Sweeps on the simulated cluster. Its costs are measured, so no test here rests on a speed."""

import errno
import fcntl

import pandas as pd
import pytest
from support import run

import parexp
from parexp.errors import InputError
from parexp.sweep import describe_sweep, load_sweep
from parexp.sweep.launchers.simgrid import build_simulated_engine

SIMGRID = ("--launcher", "simgrid")


def test_64_ranks_are_charged_for_every_product_and_message(simulator, work):
    work.write_sweep(bits=1024, schedule="uniform-gather", ranks=64, rounds=2, trace=True)
    run(work.command(*SIMGRID))
    assert set(parexp.load(work.out)["timing"]) == {"simulated"}
    assert len({rank["host"] for rank in work.manifests()[0]["ranks"]}) == 8

    trace = pd.read_csv(next(work.out.rglob("trace.csv"))).query("ranks == 64")
    assert set(trace["rank"]) == set(range(64))
    first = trace[trace["rank"] == 0]
    combining = first.iloc[(first.activity == "wait").argmax() :]
    assert list(combining.activity) == ["wait", "compute"] * 63
    products = combining[combining.activity == "compute"]
    assert (products.end > products.start).all()
    # The last rank's inputs cross the platform's network, of 2 µs, three times.
    assert trace[trace["rank"] == 63].end.iloc[0] >= 6e-6


def test_a_simulated_sweep_stops_and_resumes(simulator, work):
    work.write_sweep(ranks=4, nodes=2, rounds=10**7)
    for _ in range(2):
        process = work.start(work.command(*SIMGRID))
        work.await_rows(more_than=len(work.rows()))
        process.terminate()
        assert process.wait(60) == 5
    assert [rank["host"] for rank in work.manifests()[0]["ranks"]] == ["node1"] * 2 + ["node2"] * 2
    assert [manifest["cases"][0]["stopped_by"] for manifest in work.manifests()] == ["signal"] * 2
    work.assert_each_round_once(1 + int(work.rows()[-1]["round"]))


def test_the_simulator_builds_on_a_disk_without_locks(mock, monkeypatch, tmp_path):
    def refuse(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", refuse)
    monkeypatch.setenv("PAREXP_BUILD", str(tmp_path))
    mock("make", 'touch "$PAREXP_BUILD/parexp-smpi"')
    assert build_simulated_engine().exists()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"threads": [1, 2]}, "threads cannot be simulated"),
        ({"ranks": 65}, "do not fit the simulated 8 nodes of 8 cores"),
        ({"ranks": 9, "nodes": 1}, "do not fit"),
    ],
)
def test_what_cannot_be_simulated_is_refused(keys, message, tmp_path):
    with pytest.raises(InputError, match=message):
        describe_sweep(load_sweep({"workload": "modexp"} | keys), tmp_path, "simgrid")
