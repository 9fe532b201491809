"""Sweep and site files: what they mean, however they were saved, and what is refused."""

import itertools
import re
from datetime import date

import pytest
from support import ROOT, engine

from parexp.errors import InputError
from parexp.sweep import (
    Experiment,
    Site,
    describe_sweep,
    load_site,
    load_sweep,
    shipped_sweep,
    values,
)
from parexp.sweep.tasks import Shape, expand

CLEAN = '# Größe\nworkload = "modexp"\nbits = [1024, 2048]\nranks = "1..4"\nexponent_bits = 256\n'
SAVED = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16-be": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "utf-32": CLEAN.encode("utf-32"),
    "windows-1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "no final newline": CLEAN.rstrip().encode(),
    "no-break spaces": CLEAN.replace(" ", "\u00a0").encode(),
    "keys like flags": CLEAN.replace("exponent_bits", "Exponent-Bits").encode(),
    "lists as text": CLEAN.replace("[1024, 2048]", '"0x800, 01024"').encode(),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_means_the_same_however_it_was_saved(way, tmp_path):
    (tmp_path / "sweep.toml").write_bytes(SAVED[way])
    (experiment,) = load_sweep(tmp_path / "sweep.toml").experiments
    assert experiment.model_dump(exclude_defaults=True) == {
        "workload": "modexp",
        "name": "modexp",
        "bits": (1024, 2048),
        "ranks": "1..4",
        "exponent_bits": (256,),
    }


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rnaks = 2", "line 2: unknown key 'rnaks'. Did you mean 'ranks'?"),
        ('ranks = "1-8"', "line 2: ranks: write the range '1-8' as \"1..8\""),
        ('ranks = "8..1"', "is empty"),
        ("ranks = 1..8", 'in quotes: ranks = "1..8"'),
        ("ranks = true", "not a whole number"),
        ("ranks = \u201c1..8\u201d", "curly quotes"),
        ("bits = []", "the list is empty"),
        ("bits = 2000000", "Give 2 to 1048576"),
        ("bits = 1.23e45", "not a whole number"),
        ('bits = "2..1048576"', "more than 4096 values"),
        ("bits = " + "9" * 5000, "TOML"),
        ("seconds = nan", "line 2: seconds"),
        ("seconds = true", "line 2: seconds"),
        ("precision = 5", "line 2: precision"),
        ('curve = "secp256r1"', "line 2: curve does not apply to workload modexp"),
        ("density = 0.5", "line 2: density needs one recoding"),
        ('density = "1/0"', "no share"),
        ('density = "125%"', "line 2: density: '125%' is no share from 0.000001 to 1"),
        ('density = "dense"', "line 2: density: 'dense' is no share"),
        ('seconds = "10 s"', "line 2: seconds: '10 s' is not a number"),
        ('precision = "1/0"', "line 2: precision: 1/0 is out of range"),
        ('trace = "maybe"', "line 2: trace: 'maybe' is neither true nor false"),
        ('bits = "2,048"', "'2,048' would be two numbers. Write 2048"),
        ("cuts = [900, 600]", "line 2: cuts: the cuts must rise"),
        ('cuts = "600,600"', "line 2: cuts: the cuts must rise"),
        ('schedule = "cuts"', "needs the key cuts"),
        ('name = "../up"', "cannot name a folder"),
        ('partition = "batch"', "belongs in a site file"),
        ('workload = "kp"', "Give each key once"),
        ("[experiment]", "[[experiment]]"),
        ("[[experiment]]\n[[experiment]]", "two experiments are called 'modexp'"),
        ("[[experiment]]\nbits = 8\n[[experiment]]\nbits = 0", "line 5: bits"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_sweep_is_refused_with_its_line_and_remedy(line, message, tmp_path):
    (tmp_path / "sweep.toml").write_text(f'workload = "modexp"\n{line}\n', encoding="utf-8")
    with pytest.raises(InputError, match=re.escape(message)):
        load_sweep(tmp_path / "sweep.toml")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"partiton": "a"}, "Did you mean 'partition'?"),
        ({"launcher": "mpi-run"}, "Did you mean 'mpirun'?"),
        ({"account": "a\n#SBATCH --qos=high"}, "line break"),
        ({"time_limit": "1h"}, "HH:MM:SS"),
        ({"sbatch_args": ["other.sh"]}, "is no option"),
        ({"environment": {"A;B": "x"}}, "cannot name a variable"),
    ],
)
def test_a_bad_site_is_refused(keys, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_site(keys)


ODD_VALUES = [True, 1.5, -1, "", "25%", "1/3", "x", [], [[1]], ["x", 1], {"a": 1}, date(2024, 1, 2)]


@pytest.mark.parametrize("model", [Experiment, Site])
def test_every_key_refuses_in_its_own_words(model):
    load = load_site if model is Site else lambda keys: load_sweep({"workload": "modexp"} | keys)
    for key, value in itertools.product(model.model_fields, ODD_VALUES):
        try:
            load({key: value})
        except InputError as error:
            assert key in str(error)
            assert not re.search(r"0x7f|object|[Ii]nput should|does not fit here", str(error))


REALS = ["0.25", ".25", "+0.25", "2.5e-1", "25E-2", "25%", "1/4", "0.5/2", "1e0/4", "0x1p-2"]
FLAG_VALUES = {
    "density": [*REALS, "1", "100%", "1e-6"],
    "precision": [*REALS, "1e-9"],
    "seconds": [*REALS, "1e-6", "1e7"],
    "formulas": ["auto", "Generic"],
    "window": ["AUTO", "+2", "0x2..3"],
    "curve": ["p-256", "NIST P-256", "Random:32"],
    "kernel": ["Plain", "all"],
}


@pytest.mark.parametrize("key", FLAG_VALUES)
def test_a_key_takes_what_its_flag_takes(key, tmp_path, quick_mpirun):
    usual = {"curve": "secp160r1", "recoding": "binary", "schedule": "serial", "ranks": 1}
    for value in FLAG_VALUES[key]:
        keys = usual | {key: value}
        flags = [f"--{name}={text}" for name, text in keys.items()]
        engine("bench", "kp", *flags, "--rounds=1", "--out", tmp_path / "flags")
        sweep = load_sweep({"workload": "kp"} | keys)
        assert "1 of 1 task" in describe_sweep(sweep, tmp_path / "out")
        if value in REALS and key != "density":
            assert getattr(sweep.experiments[0], key) == 0.25


@pytest.mark.parametrize("split", ["auto", "bits", "requests", "bits+requests"])
def test_a_sweep_takes_every_split_that_the_engine_takes(split):
    sweep = load_sweep({"workload": "modexp", "bits": 64, "fixed_base": True, "split": split})
    (task,) = expand(list(sweep.experiments), cores=lambda nodes: 4)
    assert f"--split {split}" in " ".join(task.arguments)


@pytest.mark.parametrize(
    "key",
    [
        *("bits", "exponent_bits", "window", "arity", "ranks", "threads", "batch", "terms"),
        *("primes", "teeth", "table_memory", "rounds", "seconds", "precision"),
    ],
)
def test_a_key_ends_where_its_flag_does(key, tmp_path):
    table = {"fixed_base": True} if key in ("teeth", "table_memory") else {}
    with pytest.raises(InputError, match="out of range") as refusal:
        load_sweep({"workload": "modexp", key: 2**40} | table)
    flags = [f"--{key.replace('_', '-')}={2**40}", *["--fixed-base"] * len(table)]
    said = engine("bench", "modexp", *flags, "--out", tmp_path, status=2).stderr
    assert float(said.split()[-1]) == pytest.approx(float(str(refusal.value).split()[-1]), 1e-5)


def test_a_percentage_is_the_density_that_is_measured(work, quick_mpirun):
    work.write_sweep(density="25%", ranks=1, seconds="1e-6")
    assert work.run() == 0
    assert {row["density"] for row in work.rows()} == {"0.25"}


def test_a_file_that_is_no_sweep_is_refused(tmp_path):
    for contents, message in ((b"", "workload is missing"), (b"#" * 2**21, "larger than 1 MiB")):
        (tmp_path / "file").write_bytes(contents)
        with pytest.raises(InputError, match=message):
            load_sweep(tmp_path / "file")


def test_times_are_read_as_sbatch_reads_them():
    minutes = {90: 90, "1:30": 2, "01:30:00": 90, "2-3": 3060, "1-0:30": 1470, "1-01:01:01": 1502}
    assert {time: values.slurm_minutes(time) for time in minutes} == minutes


def test_ranges():
    assert values.counts("1..cores:x2", 64, cores=12) == (1, 2, 4, 8, 12)
    assert values.counts(["4..cores", 1], 64, cores=2) == (1, 4)
    assert values.integers("8..20:8, 3", 1, 64) == (3, 8, 16, 20)


def test_the_shipped_site_file_shows_every_key_and_the_true_defaults():
    path = ROOT / "jobs/site.toml"
    assert load_site(path) == Site()
    shown = re.findall(r"(?m)^(?:# |\[)?([a-z_]+)(?: =|\])", path.read_text())
    assert sorted(shown) == sorted(Site.model_fields)


def test_experiments_inherit_and_a_time_budget_replaces_inherited_rounds():
    tables = [{"name": "a"}, {"name": "b", "seconds": 2, "precision": "2%", "bits": 64}]
    shared = {"workload": "modexp", "bits": 32, "rounds": 5}
    a, b = load_sweep(shared | {"experiment": tables}).experiments
    assert (a.bits, a.rounds) == ((32,), 5)
    assert (b.bits, b.rounds, b.seconds, b.precision) == ((64,), 0, 2, 0.02)
    assert b.changed(rounds=3, bits=None) == b.model_copy(update={"rounds": 3, "bits": ()})


def test_cases_get_launches_of_their_own_and_methods_share_one():
    keys = {"bits": [64, 128], "nodes": [1, 2], "launches": 2, "schedule": "uniform,balanced"}
    sweep = load_sweep({"workload": "modexp", "ranks": "2..cores:x2", "threads": [1, 2], **keys})
    tasks = expand(list(sweep.experiments), cores=lambda nodes: 4 * nodes)
    assert len({task.name for task in tasks}) == 8
    assert {task.shape for task in tasks} == {Shape(1, 4, 2), Shape(2, 8, 2)}
    assert tasks[-1].name == "modexp/launch-2_bits-128_nodes-2"
    assert " ".join(tasks[-1].arguments) == (
        "bench modexp --bits 128 --schedule uniform,balanced --ranks 2,4,8 --threads 1,2 "
        "--seed 2 --precision 0.01"
    )


def test_an_unknown_shipped_sweep_is_refused_with_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'al-somani'"):
        shipped_sweep("alsomani")


@pytest.mark.parametrize(
    ("keys", "shape", "flags"),
    [
        ({"cuts": "0x40, 100"}, Shape(0, 3, 1), "--cuts 64,100 --ranks 3 --threads 1"),
        ({"cuts": 64, "threads": 2}, Shape(0, 1, 2), "--cuts 64 --ranks 1 --threads 2"),
        ({"cuts": [8, 9], "ranks": [1, 2]}, Shape(0, 3, 1), "--cuts 8,9 --ranks 1,2"),
        ({"cuts": list(range(1, 128))}, Shape(0, 128, 1), "126,127 --ranks 128"),
    ],
)
def test_cuts_get_a_processor_for_each_part(keys, shape, flags):
    (experiment,) = load_sweep({"workload": "modexp", "bits": 128} | keys).experiments
    (task,) = expand([experiment.changed(rounds=1)], cores=lambda nodes: 64)
    assert task.shape == shape and flags in " ".join(task.arguments)
    assert len(task.name.partition("/")[2]) <= 255
