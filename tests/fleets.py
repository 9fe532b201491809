"""Surveys with known faults, written in the engine's format."""

import csv
import json

import numpy as np

WORKLOADS = {"modexp-1024": 6e-5, "kp-secp256r1": 9e-5}
SLICES = 20


def table(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(","), *rows])


def write_launch(
    folder, hosts, cores=4, *, stretch=None, edit=None, links=None, alone=None, **manifest
):
    """One launch, with 0.2% of noise.

    `stretch(host, cpu)` gives a core's factor on its times, or one factor per slice.
    `edit(row)` may change a row of cores.csv, and `busy` in it, a factor on the mean alone.
    `alone(host, cpu)` gives its factor in a pass of one core at a time, if there is one.
    `links` maps pairs of hosts to their latency.
    """
    rng = np.random.default_rng(len(hosts))
    places = [(host, cpu) for host in hosts for cpu in range(cores)]
    described, timed, lone = [], [], []
    for rank, (host, cpu) in enumerate(places):
        for workload, seconds in WORKLOADS.items():
            row = {"rank": rank, "host": host, "cpu": cpu, "cpu_model": "Model A, rev. 2"}
            row |= {"timing": "measured", "workload": workload, "kernel": "fast", "phi": 1.3}
            row |= {"witnesses": 2, "digest": "x01", "wrong": 0, "busy": 1.0}
            row |= {"socket": cpu // 2, "instructions": "adx avx2 ifma"}
            row |= {"physical_core": cpu, "node_cores": cores}
            if edit:
                edit(row)
            factors = (stretch(host, cpu) if stretch else 1) * rng.lognormal(0, 0.002, SLICES)
            busy = row.pop("busy")
            timed += [
                (rank, workload, i, i / 2, 800, 0, t, t * 1.02, t * 1.03 * busy)
                for i, t in enumerate(seconds * factors)
            ]
            described.append(row)
            if alone:
                lone.append((rank, workload, 100, 0, *[0.8 * seconds * alone(host, cpu)] * 3))
    folder.mkdir(parents=True)
    table(folder / "cores.csv", ",".join(described[0]), [row.values() for row in described])
    header = "rank,workload,slice,start,requests,wrong,fastest,median,mean"
    table(folder / "slices.csv", header, sorted(timed, key=lambda row: row[2]))
    if alone:
        table(folder / "alone.csv", "rank,workload,requests,wrong,fastest,median,mean", lone)
        manifest["alone_seconds"] = 1
    pairs = [(*pair, 256, "measured", t, t * 1.1, t * 1.2) for pair, t in (links or {}).items()]
    table(folder / "links.csv", "host,other_host,bytes,timing,fastest,median,mean", pairs)
    header = "rank,workload,implementation,file,host,cpu,command,other_host,other_cpu,other_command"
    table(folder / "wrong.csv", header, [])
    usual = {"format_version": 1, "workload": "nodes", "finished": True, "seed": 1}
    ranks = [{"rank": rank, "host": host} for rank, (host, _) in enumerate(places)]
    (folder / "manifest.json").write_text(json.dumps(usual | {"ranks": ranks} | manifest))
    return folder


def on(host, cpu=None, **changes):
    """An `edit` that changes one core, or one node."""

    def edit(row):
        if row["host"] == host and cpu in (None, row["cpu"]):
            row.update(changes)

    return edit


def slowed(factor, host, cpu=None):
    """A `stretch` that slows one core, or one node."""
    return lambda *place: factor if place[0] == host and cpu in (None, place[1]) else 1
