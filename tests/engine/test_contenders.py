"""Users' own code and the optional peers in `bench`. Nothing here depends on a speed."""

import hashlib
import json
import re
import shutil

import pandas as pd
import pytest
from support import ROOT, engine, mpirun, run

from parexp import advise, figures, paths
from parexp.report import layout, methods
from parexp.stats import summarize

EXAMPLES = ROOT / "docs" / "examples"
POWMOD = (
    "#include <stdlib.h>\n#include <gmp.h>\n"
    '#define RANK atoi(getenv(getenv("PMI_RANK") ? "PMI_RANK" : "OMPI_COMM_WORLD_RANK"))\n'
    "void parexp_contender_powmod(mpz_ptr r, mpz_srcptr g, mpz_srcptr e, mpz_srcptr m) {{ {} }}"
)
# It takes any curve and gives every base back unchanged, which is right only for the scalar 1.
TABLE = """
#include <parexp_contender.h>
static mpz_t x, y;
static void *start(const parexp_work *w, parexp_routine *r) {{ mpz_inits(x, y, NULL); return x; }}
static void load(void *s, size_t i, const parexp_term *t) {{ mpz_set(x, t->x); mpz_set(y, t->y); }}
static void compute(void *s, size_t first, size_t count) {{}}
static bool fetch(void *s, size_t i, parexp_result *r) {{
    mpz_set(r->x, x); mpz_set(r->y, y); return {fetched};
}}
static void end(void *s) {{}}
const parexp_contender parexp_contender_entry = {{
    PAREXP_CONTENDER_HEAD, .supports = PAREXP_PRIME_CURVES | PAREXP_CHAINS,
    .open = start, .load = load, .run = compute, .fetch = fetch, .close = end, {changes}
}};
"""


def build(source, out, compiler="cc"):
    if isinstance(source, str):
        out.with_suffix(".c").write_text(source)
        source = out.with_suffix(".c")
    run([compiler, "-shared", "-fPIC", "-I", ROOT / "src" / "engine", source, "-lgmp", "-o", out])
    return out


def table(changes="", fetched="true"):
    return TABLE.format(changes=changes, fetched=fetched)


def bench(out, *flags, rounds=2, **options):
    return engine("bench", *flags, "--out", out, "--rounds", rounds, timeout=120, **options)


def samples(folder):
    return pd.read_csv(folder / "samples.csv")


def manifest(folder):
    return json.loads((folder / "manifest.json").read_text())


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("contenders")
    mine = build(EXAMPLES / "contender.c", folder / "my method.so")
    return mine, build(EXAMPLES / "collective_contender.c", folder / "mpi.so", "mpicc")


@pytest.fixture(scope="module")
def raced(examples, tmp_path_factory):
    out = tmp_path_factory.mktemp("raced")
    flags = ["--bits", "300,400", "--batch", "1,5", "--contender", f"my method.so,{examples[1]}"]
    flags += ["--schedule", "uniform"]
    return out, bench(out, "modexp", *flags, rounds=6, ranks=2, cwd=examples[0].parent)


def test_everyone_gets_our_ranks_where_it_can_use_them(raced):
    timed = samples(raced[0]).query("implementation in ['gmp', 'my method', 'slices']")
    assert set(zip(timed.implementation, timed.batch, timed.ranks, strict=True)) == {
        *((name, *shape) for name in ("gmp", "my method") for shape in ((1, 1), (5, 1), (5, 2))),
        *(("slices", batch, ranks) for batch in (1, 5) for ranks in (1, 2)),
    }


def test_the_manifest_has_each_file_and_its_hash(raced, examples):
    listed = manifest(raced[0])["contenders"]
    assert [(entry["name"], entry["path"], entry["sha256"]) for entry in listed] == [
        (name, str(file), hashlib.sha256(file.read_bytes()).hexdigest())
        for name, file in zip(("my method", "slices"), examples, strict=True)
    ]


def test_contenders_are_analysed_by_name_and_are_never_the_library(raced):
    summary = summarize(raced[0])
    rows = summary.table
    assert set(rows[rows.role == "contender"].implementation) == {"my method", "slices"}
    assert set(rows.library) <= {"gmp", "openssl"}
    for shown in layout.summary_tables(summary):
        assert re.search(r"Fastest installed library: (gmp|openssl) \d", shown.caption)
    assert "my method (SHA-256 " in methods.methods_paragraphs(summary)[0]
    drawn = {}
    kinds = figures.size_drawings, figures.rank_drawings, figures.amount_drawings
    every = (draw for kind in (*kinds, figures.choice_drawings) for draw in kind(summary))
    for chart in figures.drawn(every):
        labels = [label for axes in chart.figure.axes for label in axes.get_yticklabels()]
        labels += [label for legend in chart.figure.legends for label in legend.get_texts()]
        drawn.setdefault(chart.name.split()[0], []).extend(label.get_text() for label in labels)
    for kind in ("size", "ranks", "batch", "time"):
        assert any(label.startswith("my method") for label in drawn[kind]), kind
    assert "my method on " in str(advise.advise(summary))


def test_a_rebuilt_contender_is_not_pooled_with_its_former_self(tmp_path):
    for number, body in enumerate(["mpz_powm(r, g, e, m);", "mpz_powm_sec(r, g, e, m);"]):
        file = build(POWMOD.format(body), tmp_path / "mine.so")
        bench(tmp_path / "out" / str(number), "modexp", "--bits", 64, "--contender", file)
    rows = summarize(tmp_path / "out").table
    assert list(rows[rows.implementation == "mine"].samples) == [2, 2]


def test_a_collective_contender_runs_without_a_launcher(examples, tmp_path):
    bench(tmp_path, "modexp", "--bits", 300, "--contender", examples[1])
    assert "slices" in set(samples(tmp_path).implementation)


def test_a_collective_contender_gets_the_ranks_that_our_method_cannot_use(examples, tmp_path):
    flags = ["--bits", 300, "--schedule", "serial", "--contender", examples[1]]
    bench(tmp_path, "modexp", *flags, rounds=1, ranks=2)
    assert set(samples(tmp_path).query("ranks == 2").implementation) == {"slices"}


def test_a_special_modulus_is_timed_and_kept_apart(tmp_path):
    body = "if (mpz_popcount(m) == 5 && mpz_sizeinbase(m, 2) == 2048) mpz_powm(r, g, e, m);"
    file = build(POWMOD.format(body), tmp_path / "proth.so")
    flags = ["modexp", "--bits", 2048, "--exponent-bits", 64, "--moduli"]
    bench(tmp_path / "special", *flags, "special", "--contender", file)
    bench(tmp_path / "both", *flags, "shared,special")
    table = summarize(tmp_path / "both").table
    assert sorted(table[table.chosen].moduli) == ["shared", "special"]


def test_shared_and_distinct_moduli_are_never_pooled(tmp_path):
    """The contender counts the moduli that it is given, and says so at the end."""
    counting = (
        "#include <stdio.h>\nstatic unsigned long changes, last;\n"
        '__attribute__((destructor)) static void tell(void) { printf("\\n%lu\\n", changes); }\n'
    )
    body = "changes += last != mpz_get_ui(m); last = mpz_get_ui(m); mpz_powm(r, g, e, m);"
    file = build(counting + POWMOD.format(body), tmp_path / "counter.so")
    flags = ["modexp", "--bits", 256, "--batch", 9, "--contender", file, "--moduli"]
    changes = [
        int(bench(tmp_path / "out", *flags, moduli).stdout.split()[-1])
        for moduli in ("shared", "distinct")
    ]
    assert changes[0] == 1 and changes[1] >= 2 * 9
    bench(tmp_path / "both", *flags, "shared,distinct")
    summary = summarize(tmp_path / "both")
    assert set(summary.table.samples) == {2}
    chosen = summary.table[summary.table.chosen]
    assert sorted(chosen.moduli) == ["distinct", "shared"] and chosen.library_speedup.notna().all()
    assert sum("distinct moduli" in shown.caption for shown in layout.summary_tables(summary)) == 1


def printed_values(text):
    return {name: int(x, 16) for name, x in re.findall(r"^  (\w+) +(0x\w+)", text, re.M)}


def test_a_wrong_answer_is_printed_with_its_input(tmp_path):
    """Only the second rank's share of the batch is wrong."""
    body = "mpz_powm(r, g, e, m); mpz_add_ui(r, r, RANK);"
    file = build(POWMOD.format(body), tmp_path / "off.so")
    flags = ["--bits", 2048, "--exponent-bits", 40, "--batch", 2, "--contender", file]
    done = bench(tmp_path / "out", "modexp", *flags, ranks=2, status=3)
    shown = printed_values(done.stderr)
    right = pow(shown["base"], shown["exponent"], shown["modulus"])
    assert (shown["expected"], shown["found"]) == (right, right + 1)
    assert "wrong result: off (2 ranks" in done.stderr
    assert samples(tmp_path / "out").empty


@pytest.mark.parametrize("curve", ["secp256k1", "random:40"])
def test_a_contender_never_supplies_the_expected_point(tmp_path, curve):
    file = build(table('.name = "lazy"'), tmp_path / "file.so")
    flags = ["kp", "--curve", curve, "--contender", file]
    assert "lazy (variable-time)" in bench(tmp_path, *flags, "--exponent-bits", 1).stdout
    done = bench(tmp_path, *flags, status=3)
    assert "wrong result: lazy" in done.stderr
    assert printed_values(done.stderr)["found"] == printed_values(done.stderr)["point"]


def test_a_reported_error_is_a_wrong_result(tmp_path):
    file = build(table(fetched="false"), tmp_path / "file.so")
    done = bench(tmp_path, "kp", "--exponent-bits", 1, "--contender", file, status=3)
    assert "it reported an error" in done.stderr


def test_work_that_a_contender_lacks_is_skipped_aloud(examples, tmp_path):
    done = bench(tmp_path, "modmul", "--bits", 128, "--contender", examples[0])
    assert "my method does not support this work" in done.stderr


@pytest.mark.parametrize(
    ("body", "words", "ranks"),
    [
        ("*(volatile int *)8 = 1;", "segmentation fault", None),
        ("parexp_contender_powmod(r, g, e, m);", "segmentation fault", None),
        ("exit(0);", "called exit", None),
        ("if (RANK) abort(); mpz_powm(r, g, e, m);", "aborted", 2),
    ],
)
def test_a_crash_names_the_contender(tmp_path, body, words, ranks):
    file = build(POWMOD.format(body), tmp_path / "shaky.so")
    flags = ["--bits", 256, "--batch", 2, "--contender", file]
    done = bench(tmp_path / "out", "modexp", *flags, ranks=ranks, status=None)
    # MPICH's launcher mixes in the status of the ranks that it then kills.
    assert done.returncode in ({1, 9} if ranks else {1})
    assert re.search(f"contender shaky .*{words}", done.stderr)
    assert not manifest(tmp_path / "out")["finished"]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("int unrelated;", "exports neither"),
        (POWMOD.format("extern int absent; absent++;"), "undefined symbol: absent"),
        (table(".interface_version = 2"), "version 2 of the contender interface"),
        (table(".size = 8"), "PAREXP_CONTENDER_HEAD"),
        (table(".fetch = NULL"), "must set"),
        (table('.name = "ipp"'), "the name ipp is taken"),
        (table('.name = "two\\nlines"'), "one line"),
    ],
)
def test_a_file_that_is_no_contender_is_refused(tmp_path, source, words):
    file = build(source, tmp_path / "file.so")
    done = bench(tmp_path / "out", "modexp", "--contender", file, status=2)
    assert words in done.stderr and done.stderr.count("\n") == 1
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("file", "words"),
    [("absent.so", "No such file"), (EXAMPLES, "not a file"), (EXAMPLES / "power.c", "cc -shared")],
)
def test_a_path_that_is_no_shared_object_is_refused(tmp_path, file, words):
    assert words in bench(tmp_path, "modexp", "--contender", file, status=2).stderr


@pytest.mark.parametrize(("action", "words"), [("rm $0", "No such"), ("echo >>$0", "differs")])
def test_a_file_that_one_rank_sees_otherwise_is_one_error(tmp_path, action, words):
    """The file changes as rank 0 loads it, after it was hashed and before the others look."""
    file = tmp_path / "mine.so"
    hook = (
        "__attribute__((constructor)) static void change(void) { if (!RANK) "
        f'system("{action.replace("$0", str(file))}"); }}'
    )
    build(POWMOD.format("") + hook, file)
    done = bench(tmp_path / "out", "modexp", "--contender", file, ranks=2, status=2)
    (said,) = re.findall("^parexp-mpi: .*", done.stderr, re.M)
    assert "rank 1 on" in said and words in said


@pytest.mark.parametrize(
    "flags",
    [
        ["modmul", "--bits", 1024, "--kernel", "plain,montgomery,bipartite", "--threads", "1,2"],
        ["modexp", "--bits", 256, "--batch", 4, "--threads", "1,2", "--kernel", "plain,barrett"],
        ["modexp", "--bits", 512, "--primes", 3, "--threads", "1,2"],
        ["modexp", "--bits", 256, "--terms", 50, "--recoding", "straus,pippenger"],
        ["modexp", "--bits", 256, "--fixed-base", "--table-memory", 1, "--threads", "1,2"],
    ],
)
def test_the_engine_and_python_choose_the_same_baselines(tmp_path, flags):
    text = bench(tmp_path, *flags, rounds=7).stdout
    printed = re.findall(r" (\d+)x(\d+) +\d+ +[\d.]+ \w+ +\S+ +(\S+) +(\S+)x ", text)
    rows = summarize(tmp_path).table
    assert len(printed) == len(rows)
    for ranks, threads, serial, library in printed:
        same = rows[(rows.ranks == int(ranks)) & (rows.threads == int(threads))]
        same = same[(same.library_speedup - float(library)).abs() < 0.006]
        if serial == "-":
            assert same.speedup.isna().any()
        else:
            assert ((same.speedup - float(serial[:-1])).abs() < 0.006).any()


def test_a_stronger_peer_that_is_missing_is_named_once(tmp_path):
    missing = set(re.findall(r"^\S+", engine("list", "--missing-peers").stdout, re.M))
    flags = ["modexp", "--bits", "256,1024,1100", "--exponent-bits", 8]
    said = re.findall(r"note: (\S+) is not installed", bench(tmp_path, *flags).stderr)
    assert said == [peer["name"] for peer in manifest(tmp_path)["missing_peers"]]
    assert said == sorted(missing & {"ipp"})
    assert len(advise.advise(summarize(tmp_path)).notes) == len(said)
    assert "note:" not in bench(tmp_path, *flags, env={"PAREXP_PORTABLE": "1"}).stderr


def test_a_broken_optional_peer_is_only_a_warning(tmp_path):
    (tmp_path / "ipp.so").write_text("cut short")
    done = bench(tmp_path / "out", "modexp", "--bits", 64, env={"PAREXP_PEERS": str(tmp_path)})
    assert "warning: library" in done.stderr


def test_an_optional_peer_that_one_rank_lacks_runs_on_fewer(examples, tmp_path):
    shutil.copy(examples[0], tmp_path / "flint.so")
    flags = ["bench", "modexp", "--bits", 256, "--batch", 2, "--rounds", 1, "--out", tmp_path]
    command = [paths.engine(), *flags]
    done = mpirun(1, "env", f"PAREXP_PEERS={tmp_path}", *command, ":", "-n", 1, *command)
    assert set(samples(tmp_path).query("implementation == 'flint'").ranks) == {1}
    assert "rank 1: flint is not installed there" in done.stderr


@pytest.mark.parametrize(
    ("peer", "needs", "flags"),
    [
        ("ipp", "", ["modexp", "--bits", "64,521,1024", "--exponent-bits", 60, "--batch", "1,3"]),
        ("ipp", "", ["modexp", "--bits", 1024, "--batch", 2, "--moduli", "distinct"]),
        ("ipp", "", ["kp", "--curve", "P-256,P-384,P-521,SM2"]),
        ("ipp", "", ["modexp", "--bits", "521,1024", "--primes", 2, "--exponent", "private"]),
        ("openssl-latest", "", ["modexp", "--bits", 2048, "--primes", 2, "--exponent", "private"]),
        ("mcl", "", ["kp", "--curve", "bls12-381,bn254", "--terms", "1,200", "--batch", "1,17"]),
        ("secp256k1-internal", "", ["kp", "--curve", "secp256k1", "--terms", "1,3,200"]),
        ("secp256k1-internal", "", ["kp", "--curve", "secp256k1", "--bases", "shared"]),
        ("aws-lc", "adx", ["kp", "--curve", "P-256,P-384,P-521", "--bases", "shared"]),
        ("ipp", "", ["kp", "--curve", "P-256,P-521", "--recoding", "binary", "--density", 1]),
        (
            "crypto_mb",
            "avx512ifma",
            ["modexp", "--bits", 1024, "--batch", 11, "--moduli", "distinct"],
        ),
        ("crypto_mb", "avx512ifma", ["kp", "--curve", "P-256,P-384,P-521,SM2", "--batch", 9]),
        ("aws-lc", "adx", ["kp", "--curve", "P-256,P-384,P-521", "--batch", 2]),
        (
            "flint",
            "avx2",
            ["modexp", "--bits", "16384,20001", "--exponent-bits", 70, "--moduli", "distinct"],
        ),
        ("blst", "", ["kp", "--curve", "bls12-381", "--terms", "1,2,40", "--batch", 2]),
        ("crypto_mb", "avx512ifma", ["modexp", "--bits", 1024, "--terms", 11]),
        ("flint", "avx2", ["modmul", "--bits", 70001]),
    ],
)
def test_the_optional_peers_are_right(tmp_path, peer, needs, flags):
    """bench checks each result against an independent answer, and fails on a wrong one."""
    built = paths.build_dir() / "peers" / f"{peer}.so"
    if not built.exists() or needs not in run(["cat", "/proc/cpuinfo"]).stdout:
        pytest.skip(f"{peer} is not built, or cannot run here")
    (tmp_path / built.name).symlink_to(built)
    done = bench(tmp_path, *flags, rounds=1, env={"PAREXP_PEERS": str(tmp_path)})
    timed = samples(tmp_path)
    assert set(timed[timed.implementation == peer].case) == set(timed.case)
    assert f"note: {peer}" not in done.stderr


@pytest.mark.parametrize(
    "work",
    [
        "modexp --bits 64,256 --batch 1,5 --moduli shared,distinct --exponent 65537",
        "modexp --bits 256 --batch 1,3 --primes 2 --exponent private",
        "modexp --bits 256 --batch 1,3 --fixed-base",
        "modexp --bits 256 --batch 2 --terms 9",
        "kp --curve P-256,random:64,K-163 --batch 1,5 --bases shared",
        "kp --curve P-256 --batch 1,3 --fixed-base",
        "kp --curve P-256 --terms 1,9",
    ],
)
def test_builds_race_through_their_public_calls_and_are_no_library(tmp_path, work):
    library = paths.library()
    flags = ["--against", f"{library},{library},singly", "--threads", "1,2", "--libraries", "none"]
    bench(tmp_path, *work.split(), *flags, ranks=2)
    name = f"parexp@{hashlib.sha256(library.read_bytes()).hexdigest()[:8]}"
    everywhere = {(ranks, threads) for ranks in (1, 2) for threads in (1, 2)}
    for _, case in samples(tmp_path).groupby(["case", "batch", "moduli", "terms"]):
        others = case[case["implementation"] != "parexp"].groupby("implementation")
        offers = {n: {*zip(rows["ranks"], rows["threads"], strict=True)} for n, rows in others}
        assert offers == {name: everywhere, f"{name}-2": everywhere, "parexp-singly": {(1, 1)}}
    assert set(summarize(tmp_path).table["library"]) == {""}


def test_a_build_that_answers_wrongly_is_caught(tmp_path):
    wrong = (
        "#include <gmp.h>\nint parexp_powmod(void *c, mpz_ptr r) { mpz_set_ui(r, 7); return 0; }"
    )
    (tmp_path / "wrong.c").write_text(wrong)
    rest = ["-Wl,--no-as-needed", paths.library(), f"-Wl,-rpath,{paths.library().parent}", "-lgmp"]
    run(["cc", "-shared", "-fPIC", tmp_path / "wrong.c", *rest, "-o", tmp_path / "wrong.so"])
    done = bench(tmp_path, "modexp", "--bits", 512, "--against", tmp_path / "wrong.so", status=3)
    assert "wrong result: parexp@" in done.stderr


def test_a_given_exponent_and_a_shared_base_reach_every_request(tmp_path):
    show = 'gmp_printf("seen %Zd %Zd\\n", g, e); mpz_powm(r, g, e, m);'
    spy = build("#include <stdio.h>\n" + POWMOD.format(show), tmp_path / "spy.so")
    flags = ["--bits", 256, "--batch", 4, "--bases", "shared", "--exponent", "0x10001"]
    seen = re.findall(
        r"seen (\d+) (\d+)", bench(tmp_path, "modexp", *flags, "--contender", spy).stdout
    )
    assert {exponent for _, exponent in seen} == {"65537"}
    counts = pd.Series([base for base, _ in seen]).value_counts()
    assert (counts == 4).sum() == 3  # a base for the warm-up, and one for each round


def test_openssl_gets_an_rsa_key_and_only_the_named_libraries_race(tmp_path):
    flags = ["--bits", 512, "--primes", 2, "--exponent", "private", "--libraries", "OpenSSL,ipp"]
    bench(tmp_path, "modexp", *flags, env={"PAREXP_PEERS": ""})
    record = manifest(tmp_path)
    installed = {peer["name"] for peer in record["peers"]} & {"openssl"}
    assert set(samples(tmp_path)["implementation"]) == {"parexp", *installed}
    assert all(peer["routine"].endswith("by CRT") for peer in record["cases"][0]["peers"])


def test_samples_of_other_exponents_bases_or_instructions_are_not_pooled(tmp_path):
    kinds = ["", "--exponent 65537", "--exponent 65539", "--bases shared", "--disable all"]
    for kind in kinds:
        bench(tmp_path, "modexp", "--bits", 256, "--libraries", "gmp", *kind.split())
    table = summarize(tmp_path).table
    assert table.loc[table["implementation"] == "gmp", "samples"].tolist() == [2] * len(kinds)
    portable = table[(table["disable"] == "all") & (table["implementation"] == "parexp")]
    assert not portable["kernel"].str.contains("adx|fma|avx").any()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("modexp --exponent private", "add --primes 2"),
        ("modexp --exponent 3 --exponent-bits 9", "leave out --exponent-bits"),
        ("modexp --exponent 0", "--exponent"),
        ("kp --exponent 3", "is for modexp"),
        ("kp --moduli special", "is for modexp and modmul"),
        ("modexp --moduli special --primes 2", "without --primes"),
        ("modexp --bases same", "neither shared nor distinct"),
        ("modexp --bases shared --fixed-base", "different kinds of work"),
        ("modexp --libraries opensl", "write gmp, openssl"),
        ("modexp --disable sse", "unknown instruction set"),
        ("modexp --against missing.so", "build missing.so: cannot read it"),
    ],
)
def test_bad_work_or_entries_are_refused(tmp_path, flags, message):
    assert message in bench(tmp_path, *flags.split(), status=2).stderr
