"""The commands and snippets of the README and the tutorial work in order, as typed.

Here `make run` finds everything installed and measures briefly. `make test-install` runs the same
pages in a fresh clone, and the README after installing a wheel or a git URL.
"""

import os
import re
import sys
from pathlib import Path

import pytest
from support import MPI_ENVIRONMENT, ROOT, run, srun_plugin


def walk(page, *flags, env=None, **options):
    command = [sys.executable, ROOT / "scripts/docs/walkthrough.py", page, *flags]
    return run(command, env=MPI_ENVIRONMENT | (env or {}), timeout=900, **options)


def measuring(folder, sweep):
    """The variable that gives `make run` another sweep."""
    (folder / "brief.toml").write_text(sweep)
    return {"RUN_SWEEP": str(folder / "brief.toml")}


def test_the_readme(tmp_path, slurm):
    brief = measuring(tmp_path, 'workload = "modexp"\nbits = 256\nranks = 1\nrounds = 1\n')
    page = tmp_path / "README.md"
    page.write_text((ROOT / page.name).read_text().replace("--mpi=pmix", f"--mpi={srun_plugin()}"))
    assert "left out" not in walk(page, "--slurm", slurm.folder, env=brief).stdout


def test_the_tutorial_and_the_findings_of_make_run(tmp_path):
    sweep = (ROOT / "jobs/sweeps/default.toml").read_text()
    sweep = re.sub(r"seconds = \d+", "rounds = 6", sweep)
    sweep = re.sub(r"terms = \d+", "terms = 256", re.sub(r"bits = \[.*\]", "bits = 1024", sweep))
    page = tmp_path / "tutorial.md"
    text = (ROOT / "docs/tutorial.md").read_text().replace(' before="For kP"', "")  # all findings
    page.write_text(
        text if os.environ.get("PAREXP_TEST_FULL") else text.replace(", 16, 32, 64]", "]")
    )
    said = walk(page, "--write", env=measuring(tmp_path, sweep)).stdout
    assert set(re.findall(r"for want of (.*)", said)) <= {"pdflatex", "smpirun"}
    found = " ".join(re.search(r"(?s)For modexp at 1024 bits.*?```", page.read_text())[0].split())
    for words in ("fastest library", "For kP on", "φ = ", "formula asks for", "report.html"):
        assert words in found


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("```sh\nfalse\ntrue\n```", "page.md:1: exit status 1"),
        ("```sh status=4\n(exit 4)\n(exit 3) | cat\n```", "exit status 3"),
        ("```python\nprint(2)\n```\n```text\n3\n```", "page.md:4: the output is not as shown"),
        ("```sh\necho a\n```\n```text measured from=b\n3\n```", "the output is not as shown"),
        ("```bash\ntrue\n```", "the block is not sh"),
    ],
)
def test_a_page_that_does_not_work_is_refused(tmp_path, text, complaint):
    (tmp_path / "page.md").write_text(text)
    activated = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = walk(tmp_path / "page.md", "--folder", tmp_path, env=activated, status=1)
    assert complaint in done.stderr


def test_writing_replaces_only_the_measured_output_and_the_figure(tmp_path):
    text = "```sh\nseq 4 | tee f.svg\n```\n```text measured from=2 before=4\n{}\n```\n![x](f.svg)\n"
    (tmp_path / "page.md").write_text(text.format("old"))
    walk(tmp_path / "page.md", "--write")
    assert (tmp_path / "page.md").read_text() == text.format("2\n3")
    assert (tmp_path / "f.svg").read_text() == "1\n2\n3\n4\n"
