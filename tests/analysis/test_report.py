"""The commands that only read results, run with no engine and no MPI."""

import csv
import io
import math
import os
import re
import shutil
from xml.etree import ElementTree

import pandas as pd
import pytest
from support import parexp, run
from synthetic import edit, library, method, usual, write_launch

from parexp.errors import InputError
from parexp.figures import ranking
from parexp.figures.ranks import against_ranks
from parexp.figures.spans import crossover
from parexp.report.latex import latex_text
from parexp.report.run import closing_sections
from parexp.report.tables import number
from parexp.stats import summarize

NO_MPI = {"PATH": "/nonexistent", "PAREXP_BUILD": "/nonexistent"}
ODD = r"=R&D <b>50%</b> $x_1$ \emph{#2}"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """The report of a run whose records have text that means something in every output format."""
    folder = tmp_path_factory.mktemp("odd")
    contenders = [*usual(), library(ODD, 1e-3)]
    facts = {"seed": 7, "gmp": "6.2.1", "mpi": "Open MPI v4.1.4, package: Debian, ident: 4.1.4"}
    write_launch(folder, contenders, cpu=ODD, compiler=ODD + "\x1b[2J", **facts)
    assert parexp("report", folder, env=NO_MPI).stdout.strip() == str(folder / "report/report.html")
    return folder / "report"


def test_every_figure_is_there_in_three_formats(report):
    stems = {file.stem for file in (report / "figures").iterdir()}
    assert stems == {"time-modexp-2048-bits-measured"}
    for stem in stems:
        assert (report / f"figures/{stem}.pdf").read_bytes().startswith(b"%PDF")
        assert (report / f"figures/{stem}.png").read_bytes().startswith(b"\x89PNG")
        assert ElementTree.parse(report / f"figures/{stem}.svg").getroot().tag.endswith("svg")


def test_the_page_needs_no_other_file(report):
    targets = re.findall(r'(?:src|href)="([^"]{0,5})', (report / "report.html").read_text())
    assert targets and all(target.startswith(("data:", "#")) for target in targets)


def test_recorded_text_stays_text(report):
    assert "<b>" not in (report / "report.html").read_text()
    for file in report.rglob("*.tex"):
        assert r"=R\&D \textless{}b\textgreater{}50\%" in file.read_text()
        assert not re.search(r"\\emph|\x1b|[^\\]\$x", file.read_text())
    for file in report.rglob("*.csv"):
        cells = [cell for row in csv.reader(io.StringIO(file.read_text())) for cell in row]
        assert f"'{ODD}" in cells and ODD not in cells


def test_the_methods_say_what_the_manifest_says_and_no_more(report):
    text = (report / "methods.txt").read_text()
    assert "on Open MPI 4.1.4 and GMP 6.2.1." in text and "timed 30 times" in text
    assert not re.search("governor|None|simulated|\x1b", text)


@pytest.mark.parametrize(("launches", "said"), [(2, "seeds 0 and 1."), (6, "6 seeds, which")])
def test_the_methods_list_few_seeds_and_count_many(launches, said, tmp_path):
    for seed in range(launches):
        folder = write_launch(tmp_path / str(seed), usual(), 3)
        edit(folder / "manifest.json", "^{", f'{{"seed": {seed}, ')
    list(closing_sections(summarize(tmp_path), tmp_path, pd.DataFrame()))
    assert f"random inputs came from {said}" in (tmp_path / "methods.txt").read_text()


@pytest.mark.parametrize(
    ("second", "said"),
    [
        ({"socket": 0}, "on one socket"),
        ({"socket": 1}, "on different sockets of one node"),
        ({}, "on one node"),
        ({"host": "node2"}, "on different nodes"),
    ],
)
def test_the_placement_of_ranks_is_reported(second, said, tmp_path):
    first = {"host": "node1", "socket": 0, "binding": "0"}
    write_launch(tmp_path, usual(), 3, ranks=[first, {"host": "node1", "binding": "8"} | second])
    *_, details = closing_sections(summarize(tmp_path), tmp_path, pd.DataFrame())
    assert f"the first two ranks {said}." in (tmp_path / "methods.txt").read_text()
    ((layout, link, launches),) = details.details[-1].cells.to_numpy()
    assert (link, launches) == (said, 1)
    assert "node1, socket 0, CPUs 0" in layout and layout.endswith("8")


def test_the_page_in_a_browser(report, tmp_path):
    if not (browser := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not installed")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update"]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    page = (report / "report.html").as_uri()
    done = run(
        [
            browser,
            *flags,
            f"--user-data-dir={tmp_path}",
            "--enable-logging=stderr",
            "--dump-dom",
            page,
        ]
    )
    assert done.stdout.count("<figure>") == 1 and "<b>" not in done.stdout
    assert "&lt;b&gt;50%&lt;/b&gt;" in done.stdout and "CONSOLE" not in done.stderr


def test_summary_and_compare_print_their_tables(tmp_path):
    first = write_launch(tmp_path / "first", usual(), noise=0)
    second = write_launch(tmp_path / "second", usual(2), noise=0, finished=False)
    assert re.search(
        r"balanced.* 2×1 +30 +3\.200 .* 1\.25 ", parexp("summary", first, env=NO_MPI).stdout
    )
    done = parexp("summary", second, "--csv", env=NO_MPI)
    table = pd.read_csv(io.StringIO(done.stdout))
    assert list(table["median"]) == [5.6e-3, 4e-3, 4.8e-3, 8e-3, 6.4e-3]
    assert "warning" in done.stderr and "did not finish" in done.stderr
    assert parexp("compare", second, first, env=NO_MPI).stdout.count(" faster\n") == 5


def test_compare_names_both_runs_and_draws_them_together(tmp_path):
    first = write_launch(tmp_path / "old", usual(disable="none"), commit="abc")
    slower = [*usual(2, disable="ifma")[:2], *usual(disable="ifma")[2:]]
    second = write_launch(tmp_path / "new", slower, cpu="Model B", commit="def")
    flags = ["--out", tmp_path / "both.svg", "--methods", "balanced,gmp"]
    done = parexp("compare", first, second, *flags, env=NO_MPI)
    names = (
        "old, on Model A, parexp (commit abc)",
        "new, on Model B, parexp (commit def), without IFMA",
    )
    for name in names:
        assert name in done.stdout and name in (tmp_path / "both.svg").read_text()
    assert re.findall(r"(\w+).*×1.* (\w+)\n", done.stdout) == [
        ("gmp", "unchanged"),
        ("balanced", "slower"),
    ]


@pytest.mark.parametrize("inside", [".", "run"])
def test_a_zip_file_reads_as_its_folder(inside, tmp_path):
    folder = write_launch(tmp_path / "run", usual())
    archive = shutil.make_archive(folder, "zip", folder if inside == "." else tmp_path, inside)
    assert summarize(archive).public.equals(summarize(folder).public)


@pytest.mark.parametrize(("name", "said"), [("a.zip", "is damaged"), ("a.tar.gz", "Unpack it")])
def test_an_archive_that_cannot_be_read_is_called_one(name, said, tmp_path):
    (tmp_path / name).write_bytes(b"PK\0\0 torn")
    with pytest.raises(InputError, match=said):
        summarize(tmp_path / name)


def test_a_damaged_record_of_the_load_does_not_stop_a_report(tmp_path):
    (write_launch(tmp_path, [method(1)], 3) / "load.json").write_text("{")
    assert "load.json is damaged" in parexp("report", tmp_path, "--formats", "svg").stderr
    assert (tmp_path / "report/report.html").is_file()


def test_a_folder_that_cannot_be_written_is_refused(tmp_path):
    folder = write_launch(tmp_path, usual())
    done = parexp("report", folder, "--out", folder / "samples.csv", status=2)
    assert "cannot write to" in done.stderr


def test_the_ranking_keeps_the_chain_when_a_library_beats_it(tmp_path):
    (axes,) = ranking(summarize(write_launch(tmp_path, usual())).table).figure.axes
    labels = [label.get_text() for label in axes.get_yticklabels()]
    assert [label.split()[0].strip(",") for label in labels] == [
        "OpenSSL",
        "squarings",
        "GMP",
        "balanced",
        "serial",
    ]


def test_ranks_and_threads_are_separate_series(tmp_path):
    contenders = [*usual(), method(3e-3, schedule="balanced", threads=2)]
    summary = summarize(write_launch(tmp_path, contenders))
    time = against_ranks(summary, summary.table).figure.axes[0]
    assert {"balanced, ranks", "balanced, threads"} <= {line.get_label() for line in time.lines}


def test_the_crossover_is_the_last_one():
    sizes = pd.Series([256, 512, 1024, 4096])
    assert crossover(sizes, pd.Series([0.5, 1.1, 0.8, 1.2])) == pytest.approx(2048)
    assert math.isnan(crossover(sizes, pd.Series([0.5, 1.1, 1.2, 0.9])))
    assert math.isnan(crossover(sizes, pd.Series([1.1, 1.1, 1.2, 1.3])))


def test_numbers_and_latex():
    assert [number(x) for x in (0, 0.012345, 1234.5, math.nan)] == ["0", "0.0123", "1234", "–"]
    assert latex_text("[1] 5 µs ~ é") == r"{[}1{]} 5 $\mu$s \textasciitilde{} é"
