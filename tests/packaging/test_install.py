"""`make install` and the wheel, around the engine that is built already.

`make test-install` tries the routes that compile, in fresh environments.
"""

import os
import re
import shlex
import shutil
import sys
import venv
import zipfile

import pytest
from support import ROOT, engine, mpirun, run

import parexp
from parexp import paths

JOB_FILES = """batch.sbatch health-check kp.sbatch lib/launch.sh modexp.sbatch modmul.sbatch
    nodes.sbatch site.toml survey-each-node"""
OUTSIDE_MAKE = {"MAKEFLAGS": "", "PYTHONPATH": "", "PAREXP_BUILD": ""}


def make(*arguments):
    built = ("-o", paths.engine(), "-o", paths.library(), f"BUILD={paths.build_dir()}", "PEERS=")
    return run(["make", "-C", ROOT, *built, *arguments], env=OUTSIDE_MAKE)


def files_below(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def copy_library(folder):
    shutil.copy(paths.library(), folder)
    (folder / "libparexp.so").symlink_to(paths.library().name)
    return folder / "libparexp.so"


def cmake_project(folder, *flags, version="0.2", env=None, status=0):
    """Builds and runs a program that uses parexp and GMP, and returns what it or CMake says."""
    if not shutil.which("cmake") and not os.environ.get("CI"):
        pytest.skip("needs cmake")
    folder.mkdir()
    (folder / "CMakeLists.txt").write_text(f"""
cmake_minimum_required(VERSION 3.13)
project(user C)
find_package(parexp {version} REQUIRED)
find_package(parexp REQUIRED)
add_executable(user user.c)
target_link_libraries(user PRIVATE parexp::parexp)
""")
    (folder / "user.c").write_text("""#include <parexp.h>
int main(void) { gmp_printf("%d", (int)parexp_powmod_word(4, 13, 497)); }
""")
    env = {**OUTSIDE_MAKE, **(env or {})}
    configured = run(["cmake", "-S", folder, "-B", folder, *flags], env=env, status=status)
    if status:
        return configured.stderr
    run(["cmake", "--build", folder], env=env)
    assert "[libparexp.so.0]" in run(["readelf", "--dynamic", folder / "user"]).stdout
    return run([folder / "user"]).stdout


def symbols(option):
    listing = run(["nm", "--dynamic", option, paths.library()]).stdout
    return {line.split()[-1].split("@")[0] for line in listing.splitlines()}


def test_the_library_exports_its_header_and_neither_prints_nor_exits():
    header = (ROOT / "src" / "engine" / "parexp.h").read_text()
    declared = set(re.findall(r"^(?!typedef)\w.*\b(parexp_\w+)\(", header, re.M))
    assert symbols("--defined-only") == declared
    forbidden = "stdout stderr printf __printf_chk puts putchar perror exit _exit abort MPI_Abort"
    assert not symbols("--undefined-only") & {*forbidden.split(), "__gmp_printf", "__assert_fail"}


def test_the_c_example_links_against_an_installed_copy(tmp_path):
    prefix = tmp_path / "my tools"
    make("install", f"PREFIX={prefix}")
    search = {"PKG_CONFIG_PATH": str(prefix / "lib" / "pkgconfig")}
    flags = shlex.split(run(["pkg-config", "--cflags", "--libs", "parexp"], env=search).stdout)
    source = ROOT / "docs" / "examples" / "power.c"
    run(["mpicc", "-Wall", "-Wextra", "-Werror", source, *flags, "-o", tmp_path / "power"])
    twice = engine("kp", "--curve", "P-256", "--scalar", 2).stdout
    assert twice.startswith("0x7cf27b188d034f7e8a52380304b51ac3")
    assert mpirun(2, tmp_path / "power").stdout == f"3^(m - 1) mod m = 1\n2G = {twice}"


def test_a_cmake_project_finds_an_installed_copy_that_has_moved(tmp_path):
    make("install", f"DESTDIR={tmp_path}", "PREFIX=/opt", "INCLUDEDIR=/opt/our headers/px")
    prefix = f"-DCMAKE_PREFIX_PATH={(tmp_path / 'opt').rename(tmp_path / 'my tools')}"
    assert cmake_project(tmp_path / "user", prefix) == "445"
    refusal = cmake_project(tmp_path / "later", prefix, version="0.99", status=1)
    assert f"version: {parexp.__version__}" in refusal


def test_a_staged_install_names_its_final_place_and_uninstalls(tmp_path):
    place = (f"DESTDIR={tmp_path}", "PREFIX=/opt/px")
    make("install", *place)
    staged = tmp_path / "opt" / "px"
    assert files_below(staged) == [
        "bin/parexp-mpi",
        "include/parexp.h",
        "include/parexp_contender.h",
        "include/parexp_split.h",
        "lib/cmake/parexp/parexpConfig.cmake",
        "lib/cmake/parexp/parexpConfigVersion.cmake",
        "lib/libparexp.so",
        "lib/libparexp.so.0",
        "lib/pkgconfig/parexp.pc",
        *(f"share/parexp/jobs/{name}" for name in JOB_FILES.split()),
    ]
    assert "libdir=/opt/px/lib\n" in (staged / "lib" / "pkgconfig" / "parexp.pc").read_text()
    make("uninstall", *place)
    assert files_below(tmp_path) == []


def test_without_python_headers_make_leaves_only_the_binding_out(tmp_path):
    (tmp_path / "Python.h").write_text("#error missing\n")
    library = copy_library(tmp_path)
    flags = ("-o", library, f"BUILD={tmp_path}", f"CPPFLAGS=-I{tmp_path}")
    made = run(["make", "-C", ROOT, *flags, tmp_path / paths.extension().name], env=OUTSIDE_MAKE)
    assert "leaving out the Python binding" in made.stdout
    script = "import parexp; parexp.powmod(4, 13, 497)"
    done = run([sys.executable, "-c", script], env={"PAREXP_BUILD": str(tmp_path)}, status=1)
    assert "needs Python's headers" in done.stderr


def test_a_binding_built_with_the_headers_of_python_3_12_keeps_none_alive(tmp_path):
    """Those headers take no reference to None, which only an older Python counts."""
    constants = {"NONE": "Py_None", "TRUE": "Py_True", "FALSE": "Py_False"}
    macros = (
        f"#undef Py_RETURN_{a}\n#define Py_RETURN_{a} return {b}\n" for a, b in constants.items()
    )
    (tmp_path / "Python.h").write_text("#include_next <Python.h>\n" + "".join(macros))
    library = copy_library(tmp_path)
    flags = ("-o", library, f"BUILD={tmp_path}", f"CPPFLAGS=-I{tmp_path}")
    run(["make", "-C", ROOT, *flags, tmp_path / paths.extension().name], env=OUTSIDE_MAKE)
    script = """
import sys, parexp
def references():
    for _ in range(300):
        parexp.powmod(65, 2753, 3233, factors=[61, 53])
        parexp.set_table_memory(0)
        parexp.FixedBase(4, 497, requests=1).close()
    sys._clear_type_cache()  # whose empty places refer to None
    return sum(map(sys.getrefcount, (None, True, False)))
assert references() - references() < 100
"""
    run([sys.executable, "-c", script], env={"PAREXP_BUILD": str(tmp_path)})


def build(target, source, out, **variables):
    command = [sys.executable, "-m", "hatchling", "build", "-t", target, "-d", out]
    done = run(command, cwd=source, env={**OUTSIDE_MAKE, **variables}, status=None)
    return done, next(out.glob("parexp-*"), None)


@pytest.fixture(scope="module")
def unpacked_sdist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdist")
    done, archive = build("sdist", ROOT, folder / "dist")
    assert archive, done.stderr
    run(["tar", "-xf", archive, "-C", folder])
    return next(folder.glob("parexp-*"))


def test_a_wheel_from_the_sdist_works_outside_the_checkout(unpacked_sdist, tmp_path):
    done, wheel = build("wheel", unpacked_sdist, tmp_path, PAREXP_BUILD=str(paths.build_dir()))
    assert wheel and "-py3-none-linux_" in wheel.name, done.stderr
    venv.create(tmp_path / "env")
    python = tmp_path / "env" / "bin" / "python"
    outside = {"cwd": tmp_path, "env": OUTSIDE_MAKE}
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--no-compile"]
    run([*pip, "--no-deps", "--no-index", wheel], **outside)

    power = ("modexp", "--base", 4, "--exponent", 13, "--modulus", 497, "--decimal")
    assert mpirun(2, python.with_name("parexp-mpi"), *power, **outside).stdout == "445\n"
    assert python.with_name("parexp").is_file()
    assert (tmp_path / "env" / "include" / "parexp_contender.h").is_file()
    script = "import parexp; print(parexp.powmod(4, 13, 497))"
    assert run([python, "-c", script], **outside).stdout == "445\n"

    package = next(tmp_path.glob("env/lib/*/site-packages/parexp"))
    wanted = {name for name in files_below(ROOT / "src" / "parexp") if "__pycache__" not in name}
    assert wanted <= set(files_below(package))
    for part in ("jobs", "src/engine", "src/extension"):
        assert files_below(package / "_project" / part) == files_below(ROOT / part)
    rebuild = run(["make", "-n", "-C", package / "_project", f"BUILD={tmp_path}/again"], **outside)
    assert "src/engine/cli/main.c" in rebuild.stdout
    active = {"PATH": f"{python.parent}:{os.environ['PATH']}"}
    assert cmake_project(tmp_path / "user", env=active) == "445"


def test_without_mpi_the_wheel_is_for_analysis_unless_the_engine_is_demanded(
    unpacked_sdist, tmp_path
):
    done, wheel = build(
        "wheel", unpacked_sdist, tmp_path, MPICC="absent-mpicc", PAREXP_ENGINE="yes"
    )
    assert not wheel
    assert "the engine needs absent-mpicc" in done.stderr

    done, wheel = build("wheel", unpacked_sdist, tmp_path, MPICC="absent-mpicc")
    assert wheel.name.endswith("-py3-none-any.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    script = "import parexp; parexp.powmod(4, 13, 497)"
    env = {**OUTSIDE_MAKE, "PYTHONPATH": str(tmp_path / "site")}
    assert "for analysis only" in run([sys.executable, "-c", script], env=env, status=1).stderr
