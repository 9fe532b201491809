"""Sweeps: many launches of `parexp-mpi bench`, on a workstation, on Slurm or in the simulator.

    sweep = load_sweep({"workload": "modexp", "bits": [1024, 2048], "ranks": "1..cores"})
    status = run_sweep(sweep, "results/mine")       # an Exit; the same call again resumes
    samples = parexp.load("results/mine")

An experiment's samples land below OUT/NAME. To run part of a file, or a shorter form of it:

    lara = load_sweep(shipped_sweep("lara"))
    short = Sweep(tuple(e.changed(rounds=5) for e in lara.experiments if e.name == "ranks"))
    run_sweep(short, out, launcher="local" if usable_cores() >= 64 else "simgrid")

Bad input raises InputError before anything runs. docs/reference.md lists the keys.
"""

from parexp.sweep.environment import child_environment
from parexp.sweep.launchers.simgrid import simulator_available
from parexp.sweep.machine import usable_cores
from parexp.sweep.run import LAUNCHERS, describe_sweep, run_sweep
from parexp.sweep.site import Site, load_site
from parexp.sweep.spec import Experiment, Sweep, load_sweep, shipped_sweep
from parexp.sweep.status import State, exit_status, sweep_status

__all__ = [
    "LAUNCHERS",
    "Experiment",
    "Site",
    "State",
    "Sweep",
    "child_environment",
    "describe_sweep",
    "exit_status",
    "load_site",
    "load_sweep",
    "run_sweep",
    "shipped_sweep",
    "simulator_available",
    "sweep_status",
    "usable_cores",
]
