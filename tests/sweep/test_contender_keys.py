"""The keys `contender` and `moduli`, on each launcher."""

import pytest
from support import ROOT, run

from parexp.errors import InputError
from parexp.sweep import load_sweep


def build(work, name, example="contender.c", compiler="cc"):
    source, include = ROOT / "docs" / "examples" / example, ROOT / "src" / "engine"
    run([compiler, "-shared", "-fPIC", "-I", include, source, "-lgmp", "-o", work.folder / name])


def ranks_of(work, name):
    return {int(row["ranks"]) for row in work.rows() if row["implementation"] == name}


def test_a_local_sweep_runs_a_copy_and_notices_a_rebuild(work):
    build(work, "my method.so")
    work.write_sweep(contender="my method.so", ranks=1, rounds=2)
    assert work.run() == 0
    assert ranks_of(work, "my method") == {1}
    assert work.manifests()[0]["contenders"][0]["path"].startswith(str(work.out))
    with (work.folder / "my method.so").open("ab") as file:
        file.write(b"\0")
    with pytest.raises(InputError, match=r"a different sweep.*contender"):
        work.run()


def test_a_contender_that_cannot_load_is_refused_before_anything_runs(work):
    work.write_sweep(contender="absent.so")
    with pytest.raises(InputError, match=r"contender: .*absent\.so: cannot read it"):
        work.run()
    assert not work.out.exists()


def test_on_slurm_a_collective_contender_spans_nodes(slurm, work):
    build(work, "mpi.so", "collective_contender.c", "mpicc")
    work.write_sweep(contender="mpi.so", nodes=2, rounds=2)
    work.write_cluster_site()
    slurm.run(*work.command("--launcher", "slurm"))
    slurm.wait()
    assert ranks_of(work, "slices") == {1, 2}


def test_the_simulator_runs_a_plain_contender_and_refuses_a_collective_one(simulator, work):
    build(work, "mine.so")
    work.write_sweep(contender="mine.so", batch=4, ranks=4, rounds=2)
    assert work.run("simgrid") == 0
    assert ranks_of(work, "mine") == ranks_of(work, "gmp") == {1, 4}

    build(work, "mpi.so", "collective_contender.c", "mpicc")
    work.write_sweep(contender="mpi.so", rounds=2)
    work.out = work.folder / "second"
    done = run(work.command("--launcher", "simgrid"), status=None)
    assert done.returncode and "the simulator cannot carry its MPI calls" in done.stderr


def test_each_kind_of_moduli_has_a_launch(work):
    work.write_sweep(moduli="shared, Distinct", batch=2, schedule=None, ranks=1, rounds=1)
    assert work.run() == 0
    for moduli in ("shared", "distinct"):
        rows = work.rows(f"modexp/bits-256_batch-2_moduli-{moduli}")
        assert {row["moduli"] for row in rows} == {moduli}


@pytest.mark.parametrize(
    ("keys", "message"),
    [({"moduli": "own"}, "shared"), ({"workload": "kp", "moduli": "distinct"}, "modexp only")],
)
def test_moduli_that_make_no_sense_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        load_sweep({"workload": "modexp"} | keys)
