"""`parexp platform`: a simulated cluster fitted to a survey."""

import json
from itertools import combinations

import pytest
from fleets import table, write_launch
from typer.testing import CliRunner

from parexp.cli import build_app
from parexp.errors import InputError
from parexp.sweep import load_site, load_sweep, run_sweep
from parexp.sweep.platforms import read_platform

HOSTS = ["a--1", "b<2>", "c", "d"]


def survey(
    folder, seconds=lambda size: 7e-6 + size / 2e8, sizes=(96, 256, 1024), timing="measured"
):
    """One of its six links is ten times slower than the others."""
    write_launch(folder, HOSTS, cores=3)
    rows = [
        (*pair, size, timing, *[seconds(size) * (10 if index == 0 else 1)] * 3)
        for index, pair in enumerate(combinations(HOSTS, 2))
        for size in sizes
    ]
    table(folder / "links.csv", "host,other_host,bytes,timing,fastest,median,mean", rows)
    return folder


def fit(folder, *flags):
    out = folder.parent / "new/cluster.xml"
    words = ["platform", str(folder), "--out", str(out), *flags]
    done = CliRunner().invoke(build_app(), words, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return out, done.output


def test_the_platform_has_the_surveys_size_and_its_median_link(tmp_path):
    out, said = fit(survey(tmp_path / "survey"))
    platform = read_platform(out)
    assert (len(platform.hosts), platform.cores) == (4, 3)
    assert "between nodes: 7 us one way and 0.2 GB/s" in said
    assert "within a node: 0.4 us one way and 5 GB/s (assumed)" in said
    with pytest.raises(InputError, match="exists already"):
        fit(tmp_path / "survey")


def test_a_sweep_on_the_platform_meets_the_surveyed_latency(simulator, tmp_path):
    fit(survey(tmp_path / "survey"), "--nodes", "2", "--cores", "1", "--within-node", "0.2")
    (tmp_path / "site.toml").write_text('platform = "new/cluster.xml"\n')
    sweep = load_sweep({"workload": "modmul", "bits": 128, "ranks": [1, 2], "rounds": 1})
    assert run_sweep(sweep, tmp_path / "out", "simgrid", load_site(tmp_path / "site.toml")) == 0
    manifest = json.loads(next((tmp_path / "out").rglob("manifest.json")).read_text())
    # The manifest's message is of 256 bytes, on top of the 64 that the latency is measured with.
    assert manifest["message_seconds"] == pytest.approx(7e-6 + 320 / 2e8, rel=0.03)


def test_times_that_do_not_grow_with_the_size_give_the_highest_bandwidth(tmp_path):
    _, said = fit(survey(tmp_path / "survey", lambda size: 2e-6 - size * 1e-12))
    assert "50 GB/s" in said


@pytest.mark.parametrize(
    ("changes", "flags", "message"),
    [
        ({"sizes": ()}, (), "no link between two nodes"),
        ({"timing": "oversubscribed"}, (), "links are oversubscribed, not measured"),
        ({"sizes": (256,)}, (), "only 256 bytes"),
        ({"seconds": lambda size: size**2 * 1e-10}, (), "no latency and bandwidth fit"),
        ({}, ("--within-node", "4e-7"), "It is in microseconds"),
        ({}, ("--within-node", "nan"), "It is in microseconds"),
    ],
)
def test_what_cannot_be_fitted_is_refused(changes, flags, message, tmp_path):
    with pytest.raises(InputError, match=message):
        fit(survey(tmp_path / "survey", **changes), *flags)
    assert not (tmp_path / "new").exists()
