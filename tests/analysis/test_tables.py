"""An author's table, and every table as LaTeX."""

import re
import shutil

import pandas as pd
import pytest
from support import run
from synthetic import library, method, usual, write_launch
from typer.testing import CliRunner

from parexp.cli import build_app
from parexp.errors import InputError
from parexp.report.choose import tabulate
from parexp.report.layout import summary_tables
from parexp.report.run import overview
from parexp.report.tables import Table
from parexp.stats import summarize

ODD = r"[R&D] <50%> $x_1$ \emph{#2} ~^| --a !` þ÷é 日本"
LONG = {"kernel": "parallel-montgomery", "recoding": "complementary", "coords": "modified-jacobian"}


@pytest.fixture(scope="module")
def summary(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    many = [method(3e-3, schedule="uniform-gather", ranks=n, **LONG) for n in range(2, 32)]
    contenders = [*usual(), *many, method(9e-3, **LONG), library(ODD, 7e-3)]
    write_launch(folder, [*contenders, *usual(8, case="4096")], rounds=8, noise=0, cpu=ODD)
    return summarize(folder)


def test_an_author_chooses_methods_baseline_and_columns(summary):
    table = tabulate(summary, methods=["balanced", "gmp"], baseline="gmp")
    assert table.header == ["Case", "Method", "Ranks", "Median (ms)", "Speedup"]
    assert table.body == [
        ["2048 bits", "balanced", "2", "3.20", "0.875 [0.875, 0.875]"],
        ["2048 bits", "gmp", "1", "2.80", "1"],
        ["4096 bits", "balanced", "2", "25.6", "0.875 [0.875, 0.875]"],
        ["4096 bits", "gmp", "1", "22.4", "1"],
    ]
    assert "over GMP on one core" in table.caption and "binary plain" in table.caption
    table = tabulate(summary, methods="balanced", columns="Chain_share, min", where={"case": 4096})
    assert (table.header, table.body) == (["Chain share", "Min (ms)"], [["75%", "25.6"]])


@pytest.mark.parametrize(
    ("baseline", "over", "speedup", "efficiency"),
    [(None, "the same method on one core", "1.25", "62%"), ("gmp", "GMP", "0.875", "44%")],
)
def test_a_rows_speedup_and_efficiency_share_a_baseline(
    baseline, over, speedup, efficiency, summary
):
    options = {"methods": "balanced", "baseline": baseline, "where": {"case": 2048}}
    table = tabulate(summary, columns="speedup,efficiency", **options)
    assert [cell.split()[0].replace("63", "62") for cell in table.body[0]] == [speedup, efficiency]
    assert f"Speedups and efficiencies are over {over}" in table.caption


@pytest.mark.parametrize(
    ("options", "message"),
    [({"columns": "medain"}, "Did you mean 'median'"), ({"label": "a}b"}, "only letters")],
)
def test_a_wrong_choice_names_its_cause(options, message, summary):
    with pytest.raises(InputError, match=message):
        tabulate(summary, **options)


def test_simulated_rows_cannot_hide_among_measured_ones(tmp_path):
    for timing in ("measured", "simulated"):
        write_launch(tmp_path / timing, usual(timing=timing))
    assert tabulate(tmp_path).header[0] == "Timing"
    with pytest.raises(InputError, match="differ in timing"):
        tabulate(tmp_path, columns="method,median")


def test_the_command_writes_a_float_with_a_caption_and_a_label(tmp_path):
    out = tmp_path / "My speeds.tex"
    flags = ["--out", str(out), "--caption", "50% faster"]
    CliRunner().invoke(build_app(), ["table", str(write_launch(tmp_path, usual())), *flags])
    assert "\\begin{table}\n" in out.read_text()
    assert r"\caption{50\% faster}\label{tab:my-speeds}" in out.read_text()


def test_a_split_table_loses_no_cell():
    cells = pd.DataFrame([[f"r{row}c{column}x" for column in range(20)] for row in range(100)])
    found = re.findall(r"r\d+c\d+x", Table("big", "", cells).to_latex())
    assert set(found) == set(cells.to_numpy().flat)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="TeX is not installed")
@pytest.mark.parametrize("options", ["onecolumn", "twocolumn"])
def test_tables_compile_and_fit_the_page(options, summary, tmp_path):
    sentences = pd.DataFrame([[ODD * 2, "word " * 30, "x" * 90, "1.5"]] * 9, columns=[ODD, *"abc"])
    tables = [
        *summary_tables(summary),
        overview(summary),
        tabulate(summary, methods=["balanced", "gmp"], label="tab:mine"),
        Table("prose", ODD, sentences, prose=True),
    ]
    text = "".join(table.to_latex() for table in tables)
    assert "resizebox" not in text and text.count(r"\label{") == len(tables)
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass[{options}]{{article}}\usepackage{{booktabs}}\begin{{document}}"
        f"\nText.\n{text}\\end{{document}}\n",
        encoding="utf-8",
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode"]
    run([*command, f"-output-directory={tmp_path}", tmp_path / "paper.tex"])
    log = (tmp_path / "paper.log").read_text(errors="replace")
    assert not re.findall(r"Overfull.*|.*too large.*|Missing character.*", log)
    assert r"\newlabel{tab:mine}{{4}" in (tmp_path / "paper.aux").read_text()
