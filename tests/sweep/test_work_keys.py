"""The keys `fixed_base`, `terms`, `primes`, `subgroup` and `per_rank`."""

import pytest

from parexp.errors import InputError
from parexp.stats import select, summarize
from parexp.sweep import load_sweep
from parexp.sweep.tasks import expand

AUTO = {"schedule": None, "recoding": None, "kernel": None}


def tasks(**keys):
    sweep = load_sweep({"workload": "modexp", "bits": 256, "ranks": 1} | keys)
    found = expand(list(sweep.experiments), lambda _nodes: 6)
    return {task.name.removeprefix("modexp/bits-256"): task for task in found}


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"fixed-base": "Yes"}, {"_fixed_base-1": "--fixed-base"}),
        ({"fixed_base": 1, "table_memory": "1/2"}, {"_fixed_base-1": "--table-memory 0.5 "}),
        (
            {"fixed_base": 1, "table": "Comb", "teeth": 5, "split": "bits"},
            {"_fixed_base-1": "--table comb --teeth 5 --split bits "},
        ),
        ({"terms": "2..8:x2"}, {f"_terms-{n}": f"--terms {n} " for n in (2, 4, 8)}),
        (
            {"ranks_or_threads": [1, 3], "ranks": None},
            {"_on-ranks": "--ranks 1,3 --threads 1 ", "_on-threads": "--ranks 1 --threads 1,3 "},
        ),
        ({"bases": "Shared"}, {"_bases-shared": "--bases shared "}),
        ({"exponent": "0x10001"}, {"_exponent-65537": "--exponent 65537 "}),
        ({"disable": "ifma,all"}, {f"_disable-{n}": f"--disable {n} " for n in ("ifma", "all")}),
        ({"primes": [3, "0x2"]}, {"_primes-2": "--primes 2 ", "_primes-3": "--primes 3 "}),
        (
            {"terms": 10, "per_rank": "terms", "ranks": "2..cores:x2"},
            {f"_terms-{n}0_ranks-{n}": f"--terms {n}0 --ranks {n} " for n in (2, 4, 6)},
        ),
    ],
)
def test_each_value_has_a_launch(keys, expected):
    found = tasks(**keys)
    assert list(found) == list(expected)
    assert all(expected[name] in " ".join(found[name].arguments) for name in found)


def test_a_fixed_base_can_be_raced_against_none():
    without, fixed = tasks(fixed_base=[True, False]).values()
    assert fixed.arguments == (*without.arguments, "--fixed-base")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"fixed_base": True, "terms": 4}, "fixed_base and terms are different kinds"),
        ({"primes": 2, "moduli": "distinct"}, "primes and moduli are different kinds"),
        ({"workload": "kp", "bits": None, "primes": 2}, "primes does not apply"),
        ({"workload": "modmul", "terms": 2}, "terms does not apply"),
        ({"subgroup": "check"}, "subgroup does not apply to workload modexp"),
        ({"workload": "kp", "bits": None, "subgroup": "asume"}, "Did you mean 'assume'"),
        ({"fixed_base": "maybe"}, "neither true nor false"),
        ({"table_memory": 4}, "table_memory is for a fixed base"),
        ({"terms": 0}, "Give 1 to 4194304"),
        ({"ranks_or_threads": 2, "threads": 2}, "ranks_or_threads sets both"),
        ({"exponent": "private"}, "Add primes = 2"),
        ({"primes": 11}, "11 primes need bits from 264"),
        ({"terms": 1 << 20, "batch": 8}, "batch × terms reaches 8388608"),
        ({"per_rank": "terms"}, "set that to one rank's share"),
        ({"per_rank": "bits"}, "'bits' is not known"),
        ({"per_rank": "batch", "batch": 1 << 16, "ranks": 2}, "batch reaches 131072"),
    ],
)
def test_work_that_cannot_run_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        tasks(**keys)


def test_prime_counts_are_never_pooled_and_a_lost_one_is_measured_again(work):
    work.write_sweep(**AUTO, primes=[2, 3], ranks=1, rounds=2)
    assert work.run() == 0
    (work.out / "modexp/bits-256_primes-3/attempt-1/samples.csv").write_text("")
    assert work.run() == 0
    table = select(summarize(work.out).table, chosen=True)
    assert table[["primes", "samples"]].to_numpy().tolist() == [[2, 2], [3, 2]]


def test_each_subgroup_has_a_launch_that_records_it(work, quick_mpirun):
    curve = {"workload": "kp", "bits": None, "curve": "secp160r1"}
    work.write_sweep(**AUTO, **curve, subgroup="any, Check, assume", ranks=1, rounds=1)
    assert work.run() == 0
    for word in ("any", "check", "assume"):
        rows = work.rows(f"kp/curve-secp160r1_subgroup-{word}")
        assert {row["subgroup"] for row in rows} == {word}


def test_the_methods_of_a_product_can_be_named(work):
    recodings = ["Straus", "pippenger"]
    work.write_sweep(terms=9, schedule="windows", recoding=recodings, kernel=None, rounds=1)
    assert work.run() == 0
    split = {row["recoding"] for row in work.rows() if row["schedule"] == "windows"}
    assert split == {"straus", "pippenger"}


def measure_each_kind(work, run_it, **keys):
    """Runs a sweep of the three kinds on two ranks, and returns their timings."""
    (work.folder / "sweep.toml").write_text(
        'workload = "modexp"\nbits = 256\nranks = 2\nrounds = 2\n'
        + "".join(f"{key} = {value}\n" for key, value in keys.items())
        + '[[experiment]]\nname = "a"\nfixed_base = true\ntable_memory = 0.25\n'
        + '[[experiment]]\nname = "b"\nterms = 20\nper_rank = "terms"\n'
        + '[[experiment]]\nname = "c"\nprimes = 3\n'
    )
    run_it()
    table = select(summarize(work.out).table, role="parexp", ranks=2)
    work_done = table[["fixed_base", "terms", "primes"]].to_numpy().tolist()
    assert sorted(work_done) == [[0, 1, 3], [0, 40, 0], [1, 1, 0]]
    assert table["speedup"].notna().all() and table["chosen"].all()
    assert 0 < table["table_bytes"].max() <= 1 << 18
    return set(table["timing"])


def test_each_kind_of_work_in_the_simulator(simulator, work):
    assert measure_each_kind(work, lambda: work.run("simgrid")) == {"simulated"}


def test_each_kind_of_work_on_slurm(slurm, work):
    def submit():
        slurm.run(*work.command("--launcher", "slurm"))
        slurm.wait()

    work.write_cluster_site()
    assert "simulated" not in measure_each_kind(work, submit, nodes=2)
