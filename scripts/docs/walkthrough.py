"""Runs the code blocks of a page of the manual in order, as a reader would type them.

The words after a block's language say what is done with it:

    sh, python          it is run; a page's blocks share one shell
    ... title=NAME      it is saved as that file instead
    ... needs=WHAT      it is left out without that program, or without a `checkout`
    ... status=N,M      its commands may also exit with N or M
    text                it must be what the block before it printed
    text measured       it is an example of that, which --write replaces
    ... from=WORDS      the example starts at the first line that starts so
    ... before=WORDS    and ends before the next line that starts so

`make test` is passed over, because it runs this script. Jobs go only to the cluster of --slurm.
"""

import argparse
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from dataclasses import dataclass
from itertools import dropwhile, takewhile
from pathlib import Path

from markdown_it import MarkdownIt

from parexp import paths

ROOT = Path(__file__).resolve().parents[2]
ONLY_MEASURING = ("SETUP = true", "MAKE = true", "BUILD = build", "VENV = .venv")
PRELUDE = """\
unset MAKEFLAGS MAKELEVEL V
set -o pipefail
trap 'code=$?; [[ ,$also_allowed, == *,$code,* ]] || exit $code' ERR
make() { [[ $* == test ]] || command make "$@"; }
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
"""


@dataclass
class Block:
    """A fenced block. `lines` are those between its fences, counted from 0."""

    language: str
    options: dict[str, str]
    text: str
    lines: range


def blocks_of(page: Path) -> list[Block]:
    """The page's blocks. One that would be neither run nor compared is an error."""
    blocks = []
    for token in MarkdownIt().parse(page.read_text()):
        if token.type in ("fence", "code_block") and token.map:
            language, *words = shlex.split(token.info) or [""]
            options = dict(word.partition("=")[::2] for word in words)
            if language not in ("sh", "python", "text") and "title" not in options:
                sys.exit(f"{page}:{token.map[0] + 1}: the block is not sh, python, text or a file")
            lines = range(token.map[0] + 1, token.map[1] - 1)
            blocks.append(Block(language, options, token.content, lines))
    return blocks


def commands_for(block: Block, copy: Path) -> str:
    """The shell's lines for a block, whose text is in the file `copy`."""
    if "title" in block.options:
        return shlex.join(["cp", str(copy), block.options["title"]])
    return shlex.join(["python", str(copy)]) if block.language == "python" else block.text


def is_at_hand(need: str | None, folder: Path, slurm: str | None) -> bool:
    """Whether a block's `needs` is met."""
    special = {None: True, "checkout": (folder / "Makefile").exists(), "sbatch": bool(slurm)}
    return special[need] if need in special else bool(shutil.which(str(need)))


def run_blocks(page: Path, blocks: list[Block], folder: Path, slurm: str | None) -> dict[int, str]:
    """What each block that ran wrote to standard output, by its place in the list."""
    cluster = shlex.join([str(ROOT / "scripts/private-slurm"), "run", slurm]) if slurm else "false"
    script = [PRELUDE, f'sbatch() {{ {cluster} sbatch "$@"; }}']
    with tempfile.TemporaryDirectory() as scratch:
        outputs = {}
        for index, block in enumerate(blocks):
            if not is_at_hand(need := block.options.get("needs"), folder, slurm):
                print(f"{page}:{block.lines.start}: left out, for want of {need}")
            elif block.language != "text":
                copy, outputs[index] = Path(scratch, str(index)), Path(scratch, f"{index}.out")
                copy.write_text(block.text)
                script += [
                    f"also_allowed={shlex.quote(block.options.get('status', '0'))}",
                    f"exec >{shlex.quote(str(outputs[index]))}",
                    commands_for(block, copy),
                ]
        shell = ["bash", "-c", "\n".join([*script, "exit 0"])]
        done = subprocess.run(
            shell, cwd=folder, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        )
        printed = {index: path.read_text() for index, path in outputs.items() if path.exists()}
    if done.returncode:
        last = max(printed)
        sys.exit(
            f"{printed[last]}{done.stderr}{page}:{blocks[last].lines.start}: exit status "
            f"{done.returncode} from\n{blocks[last].text}"
        )
    return printed


def excerpt(output: str, block: Block) -> str:
    """The lines of an output that a block shows; none if their first is missing."""
    start, end = block.options.get("from", ""), block.options.get("before", ())
    rest = dropwhile(lambda line: not line.startswith(start), output.splitlines())
    return "\n".join(
        map(str.rstrip, takewhile(lambda line: not line.startswith(end), rest))
    ).rstrip()


def walk(page: Path, folder: Path, slurm: str | None, write: bool) -> None:
    """Run a page, and compare or replace the outputs and the figures that it shows."""
    blocks, lines = blocks_of(page), page.read_text().splitlines()
    printed = run_blocks(page, blocks, folder, slurm)
    for index, block in reversed(list(enumerate(blocks))):
        if block.language != "text" or index - 1 not in printed:
            continue
        output = printed[index - 1]
        shown = excerpt(output, block)
        if not shown or ("measured" not in block.options and output != block.text):
            sys.exit(f"{page}:{block.lines.start}: the output is not as shown, but\n{output}")
        lines[block.lines.start : block.lines.stop] = [shown]
    if write:
        page.write_text("\n".join(lines) + "\n")
        for image in re.findall(r"!\[.*?\]\(([^/]+?)\)", page.read_text()):
            shutil.copy(folder / image, page.with_name(image))
    print(f"{page}: {len(printed)} blocks ran")


def imitate_checkout(folder: Path) -> None:
    """Link this checkout, as built and installed, into a folder where `make run` only measures."""
    for name in ("Makefile", "analysis", "docs", "jobs", "scripts", "src", ".deps"):
        (folder / name).symlink_to(ROOT / name)
    (folder / "build").mkdir()
    for built in paths.build_dir().iterdir():
        if built.name != "logs":
            (folder / "build" / built.name).symlink_to(built)
    venv.create(folder / ".venv", symlinks=True)
    packages = next(folder.glob(".venv/lib/*/site-packages"))
    ours = sysconfig.get_path("purelib")
    (packages / "outer.pth").write_text(f"import site; site.addsitedir({ours!r})\n")
    for name in ("parexp", "mpirun"):
        if (program := Path(sys.executable).with_name(name)).exists():
            (folder / ".venv/bin" / name).symlink_to(program)
    overrides = "".join(f"override {setting}\n" for setting in ONLY_MEASURING)
    (folder / "GNUmakefile").write_text(f"{overrides}include Makefile\n")


def main() -> None:
    """Run each page in a folder of its own, or all in the one given."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pages", nargs="+", type=Path, metavar="PAGE")
    parser.add_argument("--folder", type=Path, help="run here, and really install and build")
    parser.add_argument("--slurm", metavar="DIR", help="a running cluster of scripts/private-slurm")
    parser.add_argument("--write", action="store_true", help="replace the outputs and figures")
    arguments = parser.parse_args()
    for page in arguments.pages:
        with tempfile.TemporaryDirectory(prefix="parexp-") as scratch:
            if not arguments.folder:
                imitate_checkout(Path(scratch))
            walk(page, arguments.folder or Path(scratch), arguments.slurm, arguments.write)


if __name__ == "__main__":
    main()
