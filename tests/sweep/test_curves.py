"""Users' own curves are told apart by their parameters, and keep their names."""

import csv
import json
import re
from pathlib import Path

import pandas as pd
import pytest
from support import engine

import parexp
from parexp.errors import Exit, InputError
from parexp.records import read_run
from parexp.stats import summarize
from parexp.stats.compare import compare

FIRST = "p = 97\na = 2\nb = 3\ngx = 3\ngy = 6\n"
SECOND = "p = 101\na = 2\nb = 3\n"
METHOD = {"schedule": "serial", "recoding": "binary", "kernel": "plain", "coords": "affine"}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


def bench(folder, curve, out="out"):
    flags = [f"--{key}={value}" for key, value in METHOD.items()]
    engine("bench", "kp", "--curve", curve, *flags, "--rounds=2", "--out", out, cwd=folder)


def serial_rows(out):
    table = summarize(out).table
    table = table[(table["implementation"] == "parexp") & (table["schedule"] == "serial")]
    assert table["predicted_seconds"].notna().all()  # each has found its plan
    return dict(zip(table["case"], table["samples"], strict=True))


def forget_curve_ids(out):
    """Makes the records look as version 0.1.0 wrote them."""
    for file in out.rglob("samples.csv"):
        pd.read_csv(file).drop(columns="curve_id").to_csv(file, index=False)
    for file in out.rglob("manifest.json"):
        file.write_text(re.sub(r'"curve_id": "\w*",', "", file.read_text()))


@pytest.mark.parametrize("released", [False, True])
def test_curves_that_share_a_name_are_not_pooled(released, tmp_path):
    write(tmp_path, {"a/curve.txt": FIRST, "b/curve.txt": SECOND})
    for path in ("a/curve.txt", "b/curve.txt", "./a/curve.txt"):
        bench(tmp_path, path)
    if released:
        forget_curve_ids(tmp_path / "out")
    found = serial_rows(tmp_path / "out")
    assert sorted(found.values()) == [2, 4]
    assert all(re.fullmatch(r"curve \[[a-z]{10}\]", name) for name in found)
    assert set(read_run(tmp_path / "out").counts["case"]) == set(found)


def test_one_curve_is_pooled_however_its_file_is_written(tmp_path):
    write(
        tmp_path, {"a/curve.txt": FIRST, "b/curve.json": json.dumps({"p": "0x61", "a": 2, "b": 3})}
    )
    for path in ("a/curve.txt", "b/curve.json", "P-192"):
        bench(tmp_path, path)
    assert serial_rows(tmp_path / "out") == {"curve": 4, "secp192r1": 2}
    assert read_run(tmp_path / "out").curve_ids == {"curve": "mxtrznkjzr"}  # as records hold it


def test_different_curves_are_not_compared(tmp_path):
    write(tmp_path, {"a/curve.txt": FIRST, "b/curve.txt": SECOND})
    for side in "ab":
        bench(tmp_path, f"{side}/curve.txt", side)
    with pytest.raises(InputError, match="different curves under the name 'curve'"):
        compare(summarize(tmp_path / "a"), summarize(tmp_path / "b"))


@pytest.mark.parametrize("name", ['Größe "1", neu', "=1+1", "007", "'t", "曲" * 18])
def test_a_name_stays_as_typed_and_stays_text(name, tmp_path):
    write(
        tmp_path,
        {"c.json": json.dumps({"name": name, "p": 97, "a": 2, "b": 3}, ensure_ascii=False)},
    )
    bench(tmp_path, "c.json")
    assert set(parexp.load(tmp_path / "out")["case"]) == {name}
    with (tmp_path / "out/samples.csv").open() as file:
        assert not any(row["case"].startswith("=") for row in csv.DictReader(file))


def test_a_name_means_the_curve_in_sweeps_and_in_python(work, quick_mpirun, monkeypatch):
    write(work.folder, {"bn254": FIRST, "p256": FIRST, "mine": SECOND})
    monkeypatch.chdir(work.folder)
    curves = ["bn254", "p256", "./p256", "mine"]
    work.write_sweep(workload="kp", bits=None, ranks=1, rounds=2, curve=curves, **METHOD)
    assert work.run() == Exit.DONE
    assert set(serial_rows(work.out)) == {"bn254", "secp256r1", "p256-custom", "mine"}
    assert [parexp.get_curve(name).bits for name in curves] == [254, 256, 7, 7]
    assert parexp.get_curve(Path("./p256")).bits == 7


def test_a_name_in_a_code_page_finds_its_records(tmp_path):
    (tmp_path / "c.txt").write_bytes(f"name = Größe\n{FIRST}".encode("cp1252"))
    bench(tmp_path, "c.txt")
    assert serial_rows(tmp_path / "out") == {"Gr--e": 2}


def test_a_sweep_keeps_names_that_a_spreadsheet_loses(work, quick_mpirun):
    write(work.folder, {"моя первая.txt": FIRST, "моя вторая.txt": SECOND})
    curves = {"curve": "моя первая.txt", "curve_file": "моя вторая.txt"}
    work.write_sweep(workload="kp", bits=None, ranks=1, rounds=2, **METHOD, **curves)
    assert work.run() == Exit.DONE
    for file in work.out.rglob("samples.csv"):
        file.write_bytes(file.read_text().encode("cp1252", "replace"))
    assert serial_rows(work.out) == {"моя первая": 2, "моя вторая": 2}

    write(work.folder, {"моя первая.txt": SECOND})
    with pytest.raises(InputError, match="holds a different sweep"):
        work.run()
