"""The Spack package and the Apptainer definition fit the checkout. Neither tool is run."""

import runpy
import sys
from unittest.mock import MagicMock

from support import ROOT, run


def test_the_spack_package_installs_what_it_promises(monkeypatch, tmp_path):
    makefile = MagicMock(MakefilePackage=object)
    monkeypatch.setitem(sys.modules, "spack.package", MagicMock())
    monkeypatch.setitem(sys.modules, "spack_repo.builtin.build_systems.makefile", makefile)
    recipe = ROOT / "scripts/spack/spack_repo/parexp/packages/parexp/package.py"
    package = runpy.run_path(str(recipe))["Parexp"]()
    package.prefix, package.spec = tmp_path, MagicMock()
    package.spec["mpi"].mpicc = "mpicc"
    assert package.git == ROOT.as_uri()
    dry_run = ["make", "--dry-run", f"BUILD={tmp_path}/build", *package.install_targets]
    commands = run(dry_run, cwd=ROOT, env={"MAKEFLAGS": ""}).stdout.splitlines()
    assert any("-DPX_HAVE_OPENSSL" in line for line in commands)
    assert not any("-lsecp256k1" in line for line in commands)
    installs = [line for line in commands if line.startswith("install -v")]
    for folder, name in (path.split("/") for path in package.sanity_check_is_file):
        assert any(name in line and f"{tmp_path}/{folder}" in line for line in installs)
    for folder in package.sanity_check_is_dir:
        assert any(folder.removeprefix("lib") in line for line in commands if "install -v" in line)


def test_the_apptainer_definition_copies_files_that_exist():
    definition = (ROOT / "scripts/parexp.def").read_text()
    copied = definition.partition("%files")[2].partition("%")[0].split()[::2]
    assert "src" in copied and all((ROOT / name).exists() for name in copied)
