"""Loading records that are whole, sparse, cut off, saved again or damaged."""

import json
import re

import pandas as pd
import pytest
from support import parexp as command
from synthetic import MINIMUM_COLUMNS, edit, method, usual, write_launch

import parexp
from parexp.errors import InputError
from parexp.records import RecordWarning


@pytest.fixture
def run(tmp_path):
    return write_launch(tmp_path / "run", usual(), rounds=4)


def test_the_minimum_columns_load_with_defaults(run):
    samples = parexp.load(run)
    written = pd.read_csv(run / "samples.csv", dtype={"case": str})
    assert samples[MINIMUM_COLUMNS].to_csv(float_format="%.9g") == written.to_csv(
        float_format="%.9g"
    )
    assert list(samples["processors"][:2]) == [1, 2]
    assert set(zip(samples["formulas"], samples["machine"], strict=True)) == {("tuned", "Model A")}


def test_every_launch_below_a_path_is_read_but_no_survey(run):
    write_launch(run / "launch-2", usual(), rounds=2, cpu="Model B")
    survey = write_launch(run / "survey", usual(), workload="nodes")
    (survey / "samples.csv").write_text("host,core,seconds\nnode1,0,1\n")
    samples = parexp.load(run)
    assert samples.groupby(["launch", "machine"]).size().to_dict() == {
        (".", "Model A"): 20,
        ("launch-2", "Model B"): 10,
    }
    with pytest.raises(InputError, match="parexp fleet"):
        parexp.load(survey)


@pytest.mark.parametrize("manifest", [{}, {"ranks": 2, "plans": None}, {"format_version": "1"}])
def test_a_sparse_manifest_is_enough(run, manifest):
    (run / "manifest.json").write_text(json.dumps(manifest))
    assert set(parexp.load(run)["machine"]) == {"unknown machine"}


def european(text):
    return text.replace(",", ";").replace(".", ",")


def quoted(text):
    return re.sub(r"[^,\n]+", r'"\g<0>"', text)


SAVED_AGAIN = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16 with tabs": lambda text: text.replace(",", "\t").encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "decimal commas": lambda text: european(text).encode(),
    "quoted decimal commas": lambda text: quoted(text).replace(".", ",").encode(),
    "separator line": lambda text: ("sep=;\n" + european(text)).encode(),
    "title": lambda text: ("Résultats,,\n\n" + text).encode("cp1252"),
    "empty rows": lambda text: text.replace("\n", "\n" + "," * 12 + "\n\n").encode(),
    "empty columns": lambda text: text.replace("\n", ",,\n").encode(),
    "comment": lambda text: (text + "# a, b" + "," * 30 + "\n").encode(),
    "spaces": lambda text: text.replace(",", " , ").encode(),
    "header case": lambda text: text.replace("seconds", "Seconds").encode(),
    "a capital by autocorrection": lambda text: text.replace("modexp", "Modexp", 1).encode(),
    "grouped digits": lambda text: text.replace(",2048,", ',"2,048",').encode(),
    "whole numbers with decimals": lambda text: text.replace(",2048,", ",2048.0,").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", SAVED_AGAIN)
def test_a_file_saved_again_loads_the_same(run, form):
    expected, file = parexp.load(run), run / "samples.csv"
    file.write_bytes(SAVED_AGAIN[form](file.read_text()))
    pd.testing.assert_frame_equal(parexp.load(run), expected)


@pytest.mark.parametrize(
    ("pattern", "replacement", "message"),
    [
        (r",0\.00[34]\d+,", ",4.01E-03,", r"line 2, column seconds: a spreadsheet has rounded"),
        (r",0\.00\d+,", ",0.00,", r"line 2, column seconds: '0.00' is not a positive"),
        (r",0\.002[78]\d+,", ",#####,", r"line 5, column seconds"),
        (r",0\.002[78]\d+,", ",inf,", r"line 5, column seconds"),
        (r",0\.00", ",0,00", r"line 2: more cells than the header"),
        (r"(gmp.*)", r"\1,a,b,c", r"line 5"),
        (r"(gmp.*),measured", r"\1", r"line 5, column timing"),
        (r"^modexp(.*gmp)", r"modexp.\1", r"line 5, column workload"),
        (r"gmp", "\0\0", r"line 5: zero bytes"),
        (r"measured", "guessed", r"line 2, column timing: 'guessed' is not one of"),
        (r"none,2,", "none,2.5,", r"line 3, column ranks"),
        (r"none,2,", "none,0,", r"line 3, column ranks"),
        (r"seconds", "time", r"line 1: no column seconds"),
        (r"timing$", "timing,round", r"two columns are called round"),
        (r"\Aworkload.*\n", "", r"no header"),
    ],
)
def test_damage_is_refused_with_its_place_and_cause(run, pattern, replacement, message):
    edit(run / "samples.csv", pattern, replacement)
    with pytest.raises(InputError, match=message):
        parexp.load(run)


def test_times_rounded_to_fixed_decimals_are_found_by_their_throughput(run):
    table = pd.read_csv(run / "samples.csv")
    table.assign(throughput=1 / table["seconds"], seconds=table["seconds"].round(4)).to_csv(
        run / "samples.csv", index=False
    )
    with pytest.raises(InputError, match="rounded the time"):
        parexp.load(run)


@pytest.mark.parametrize("lost", [3, 9, 14, 40])
@pytest.mark.parametrize("padding", [b"", b"\0" * 100], ids=["bare", "zeros"])
def test_a_cut_off_line_is_left_out_with_a_warning(run, lost, padding):
    expected, file = parexp.load(run), run / "samples.csv"
    file.write_bytes(file.read_bytes()[:-lost] + padding)
    with pytest.warns(RecordWarning, match="line 21: the last line was cut off"):
        pd.testing.assert_frame_equal(parexp.load(run), expected[:-1])


def test_a_last_cell_that_was_cut_is_not_another_value(tmp_path):
    write_launch(tmp_path, [method(1e-3, schedule="cuts", cuts="600_900")], rounds=3)
    file = tmp_path / "samples.csv"
    file.write_bytes(file.read_bytes()[:-3])
    with pytest.warns(RecordWarning, match="line 4: the last line was cut off"):
        assert list(parexp.load(tmp_path)["cuts"]) == ["600_900"] * 2


@pytest.mark.parametrize("content", ["", "workload,ca", ",".join(MINIMUM_COLUMNS) + "\n"])
def test_a_launch_that_died_at_once_does_not_spoil_the_others(run, content):
    dead = write_launch(run / "launch-2", usual(), finished=False, error="out of time")
    (dead / "samples.csv").write_text(content)
    with pytest.warns(RecordWarning, match=r"did not finish \(out of time\)"):
        assert len(parexp.load(run)) == 20


def test_samples_without_a_manifest_load_with_a_warning(run):
    (run / "manifest.json").unlink()
    with pytest.warns(RecordWarning, match="no manifest.json"):
        assert len(parexp.load(run / "samples.csv")) == 20


@pytest.mark.parametrize("text", ['{"format_version": 1', "[]", '{"format_version": "x"}'])
def test_a_damaged_manifest_is_refused(run, text):
    (run / "manifest.json").write_text(text)
    with pytest.raises(InputError, match=r"manifest\.json"):
        parexp.load(run)


def test_a_newer_format_is_refused_by_the_command(run):
    (run / "manifest.json").write_text('{"format_version": 2}')
    done = command("summary", run, status=2)
    assert "format_version 2" in done.stderr and "Upgrade" in done.stderr
    assert "Traceback" not in done.stderr and not done.stdout
