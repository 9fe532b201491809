"""Sweeps on the simulated cluster. Its costs are measured, so no test here rests on a speed."""

import errno
import fcntl

import pandas as pd
import pytest
from support import run

import parexp
from parexp import paths
from parexp.errors import InputError
from parexp.sweep import describe_sweep, load_site, load_sweep
from parexp.sweep.launchers.simgrid import build_simulated_engine
from parexp.sweep.platforms import read_platform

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


def test_the_cluster_grows_to_hold_a_sweep(simulator, work):
    work.write_sweep(bits=256, schedule="uniform", ranks=70, rounds=1, libraries="none")
    run(work.command(*SIMGRID))
    hosts = [rank["host"] for rank in work.manifests()[0]["ranks"]]
    assert hosts == [f"node{1 + rank // 8}" for rank in range(70)]


@pytest.mark.parametrize(
    ("keys", "site", "ranks", "hosts"),
    [
        ({"ranks": "cores", "nodes": 20}, {}, 160, "hosts-20-160"),
        (
            {"ranks": "cores"},
            {"simulated_nodes": 3, "simulated_cores_per_node": 32},
            96,
            "hosts-0-96",
        ),
        ({"ranks": "cores"}, {"cores_per_node": 32}, 64, "hosts-0-64"),  # that one is Slurm's
    ],
)
def test_the_sweep_or_the_site_gives_the_clusters_size(keys, site, ranks, hosts, tmp_path):
    sweep = load_sweep({"workload": "modexp"} | keys)
    script = describe_sweep(sweep, tmp_path, "simgrid", load_site(site))
    assert f"-np {ranks} " in script and hosts in script


def test_a_resized_platform_keeps_its_network(tmp_path):
    original = paths.jobs_dir() / "platforms/lara.xml"
    (file := tmp_path / "larger.xml").write_text(read_platform(original, 100, 4).text)
    larger = read_platform(file)
    assert (len(larger.hosts), larger.cores) == (100, 4)
    assert 'lat="0.9us"' in larger.text and larger.settings == read_platform(original).settings
    file.write_text(larger.text.replace("<cluster", '<cluster topology="TORUS"'))
    with pytest.raises(InputError, match="TORUS has a fixed size"):
        read_platform(file, 200)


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
        ({"ranks": 9, "nodes": 1}, "do not fit simulated nodes of 8 cores"),
    ],
)
def test_what_cannot_be_simulated_is_refused(keys, message, tmp_path):
    with pytest.raises(InputError, match=message):
        describe_sweep(load_sweep({"workload": "modexp"} | keys), tmp_path, "simgrid")
