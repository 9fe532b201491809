"""Numbers and request files, as people bring them."""

import gzip
import random
import resource
import subprocess

import pytest
from support import engine

ROWS = [(4, 13, 497), (-(2**70), 2**65 + 1, 10**30), (3, -1, 2**127 - 1)]
ANSWERS = "".join(f"{pow(*row):#x}\n" for row in ROWS)
HEADER = "base,exponent,modulus\n"


def written(pattern, header=HEADER):
    return header + "".join(pattern.format(*row) + "\n" for row in ROWS)


CLEAN = written("{},{},{}")
SAVED = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    **{name: CLEAN.encode(name) for name in ("utf-16", "utf-32")},
    "utf-32-be": ("\ufeff" + CLEAN).encode("utf-32-be"),
    "pairs across blocks": ("# " + "a\U0001f511" * 3000 + "\n" + CLEAN).encode("utf-16"),
    "line ends across blocks": "#" + "\r\n" * 5000 + CLEAN,
    "unicode text": ("\ufeff" + CLEAN.replace(",", "\t").replace("\n", "\r\n")).encode("utf-16-be"),
    "code page": written("{},{},{}\xa0,café", "base,exponent,modulus,é\n").encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "semicolons": "sep=;\n" + CLEAN.replace(",", ";"),
    "aligned": CLEAN.replace(",", "   "),
    "quotes": written('"{}", "{}" ,"{}"', '"base","exponent","modulus"\n'),
    "spaces": CLEAN.replace(",", " \t, ").replace("\n", " \n "),
    "case and order": written("{2},x,{0},{1}", "MODULUS,case #,Base,eXponent\n"),
    "hexadecimal": written("{:#X},{:+#x},000{}"),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "kept as text": written('="{}","=""{}""",\'{}'),
    "empty rows": ",,\n\n" + CLEAN.replace("\n", '\n\n,,\n"","",""\n'),
    "empty columns": written(",{},{},{},,", ",base,exponent,modulus\n"),
    "comments": CLEAN.replace("\n", ' # so, "then\n# a "b, c\n"# d, e",,\n'),
    "header in a comment": "# " + CLEAN,
    "stale header in a comment": "# modulus;base;exponent\n" + CLEAN,
    "title": 'Every base exponent modulus of the 5" disk\nbase,2026\n\n' + CLEAN,
    "notes over lines": written('"a ""b"",\n# c",{},{},{}', "note," + HEADER),
    "joined": f"{HEADER}4,13,497\n\ufeff" + CLEAN.replace("4,13,497\n", ""),
    "joined in another order": f"{HEADER}4,13,497\n"
    + written("{2},{1},{0}", "modulus,exponent,base\n").replace("497,13,4\n", ""),
    "banners": CLEAN.replace("\n", "\n########\n#-----,,\n#note, with, commas\n#TODO\n# " + HEADER),
    "wrapped by bc": CLEAN.replace("170141183460", "170141183460\\\n"),
    "paths in notes": written("{},{},{},C:\\run1\\", HEADER[:-1] + ",folder\n"),
    "paths in comments": CLEAN.replace("\n", " # C:\\runs\\20240101\\\n# 20240101\\\n"),
    "numbers in comments": written("{},{},{} # run 20240101\\"),
    "dated folders": written("{},{},{},C:\\runs\\20240101\\", HEADER[:-1] + ",folder\n"),
    "wrapped anywhere": CLEAN.replace(",497", ",4\\\r\n9\\\r\n7"),
    "wrapped in quotes": CLEAN.replace(",497", ',"4\\\n97"'),
    "rows in comments": CLEAN + "# 5,13,497\n#TODO,,\n",
    "words that hold sum": written("checksum totality,{},{},{}", "id," + HEADER),
    "aligned, with spaces after": written("{} {} {} x", "base exponent modulus id  \n"),
    "banners between aligned rows": CLEAN.replace(",", " ").replace("\n", "\n#### next part\n"),
    "no final newline": CLEAN.rstrip(),
}


def on_file(tmp_path, contents, *flags, command="modexp", **options):
    path = tmp_path / "rows.csv"
    path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return engine(command, "--input", path, *flags, "--kernel", "plain", **options)


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_clean_output(way, tmp_path):
    done = on_file(tmp_path, SAVED[way])
    assert (done.stdout, done.stderr) == (ANSWERS, "")


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ("id," + HEADER + "1,4,13,497\n#2,5,13,497", "line 3: '#2,5,13,497' may be a comment"),
        ("#;base;exponent;modulus\n#WERT!;4;13;497", "line 2: '#WERT!;4;13;497' may be a comment"),
        ("id base exponent modulus\n#a 4 13 497", "line 2: '#a 4 13 497' may be a comment"),
        (HEADER + "#4,13,497\n5,13,497", "line 2: '#4,13,497' may be a comment"),
        (HEADER + "# exponent,base,modulus\n5,13,497", "line 2: '# exponent,base,modulus' may be"),
        (HEADER + "#N/A,,\n5,13,497", "line 2: '#N/A,,' may be"),
        ("base exponent modulus id\n4 13 497 1\n4 497 2", "line 3: '4 497 2' lacks a cell"),
        *(
            (
                f"id,{HEADER}a,4,13,497\n{label},4,13,497\n,,,\n# end",
                f"line 3: '{label},4,13,497' is lab",
            )
            for label in ("Total", "Grand Total", "SUM:", "Total (2 rows)", "Gesamtergebnis")
        ),
        (HEADER[:-1] + ",note\n4,13,497,a\n4,13,497,grand_total", "line 3: '4,13,497,grand_total'"),
        (f"id,{HEADER}a,4,13,497\nSubtotal,4,13,497\nb,4,13,497", "line 3: 'Subtotal,4,13,497'"),
        *(
            (f"{HEADER}4,13,12345678\\{rest}", "line 2, column 3: the number ends in a backslash")
            for rest in ("", "\n", "\n\n2,3,7", "\n# 9")
        ),
        (HEADER + '4,13,"12345678\\\n"', "line 2, column 3 (modulus): '12345678\\' ends in a back"),
    ],
    ids=lambda value: ascii(value[-24:]),
)
def test_a_line_with_two_meanings_is_refused(contents, cause, tmp_path):
    done = on_file(tmp_path, contents, status=2)
    assert (cause in done.stderr, done.stdout) == (True, ""), done.stderr


def test_a_note_that_mentions_a_sum_is_no_total_before_the_last_row(tmp_path):
    rows = f"id,{HEADER}sum of squares,4,13,497\nb,2,10,1000"
    assert on_file(tmp_path, rows, "--decimal").stdout == "445\n24\n"


def test_a_file_of_one_column_loses_no_row_in_silence(tmp_path):
    flags = ("--exponent", 1, "--modulus", 97, "--decimal")
    done = on_file(tmp_path, "base\n4\n\n# so\n#then\n6", *flags)
    assert (done.stdout, done.stderr) == ("4\n6\n", "")
    for line in ("########", "#NV", "#5", "#BEZUG!"):
        assert "line 3" in on_file(tmp_path, f"base\n4\n{line}\n6", *flags, status=2).stderr


def test_a_value_that_equals_a_column_name_is_a_value_unless_it_could_be_a_header(tmp_path):
    def products(contents, *flags, **options):
        flags = ("--hex", "--modulus", "ff", *flags)
        return on_file(tmp_path, contents, *flags, command="modmul", **options)

    assert products("a\n9\n0xa\nb", "--b", 1).stdout.split() == ["0x9", "0xa", "0xb"]
    assert products("a,b\na,a\n0xb,a").stdout.split() == ["0x64", "0x6e"]
    assert products("id,a,b\nx,a,b\nid,a,b\ny,1,2").stdout.split() == ["0x6e", "0x2"]
    assert products("a,note\n1,a\n2,x", "--b", 1).stdout.split() == ["0x1", "0x2"]
    for line in ("a,b", "B,A"):
        done = products(f"a,b\n1,2\n{line}\n3,4", status=2)
        assert f"line 3: '{line}' may be a request or a header" in done.stderr


def test_each_row_gives_one_line_whatever_stands_beside_it(tmp_path):
    rng = random.Random(17)
    texts = ["#1", "#", "##", "#REF!", "#id 7", "a", "base", "modulus", "", "x #y", '"#2"', "7"]
    for delimiter in ",;\t|":
        for _ in range(4):
            names = rng.sample(["base", "exponent", "modulus", "id", "note"], 5)
            rows = [
                {name: rng.choice(texts) for name in ("id", "note")}
                | {name: rng.randrange(1, 256) for name in ("base", "exponent", "modulus")}
                for _ in range(60)
            ]
            for row in rows:  # a line that starts with # is a comment, or is refused
                row[names[0]] = "7" if "#" in str(row[names[0]])[:2] else row[names[0]]
            lines = [names] + [
                [row[n] if n in ("id", "note") else f"{row[n]:x}" for n in names] for row in rows
            ]
            done = on_file(tmp_path, "\n".join(map(delimiter.join, lines)), "--hex")
            assert done.stdout.split() == [
                hex(pow(row["base"], row["exponent"], row["modulus"])) for row in rows
            ]


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (CLEAN + "1.23E+45,1,7", "line 5, column 1 (base): '1.23E+45' is in scientific notation"),
        ("base;exponent;modulus\n2;3;1,23E+45", "column 3 (modulus): '1,23E+45' is in scientific"),
        (CLEAN + "2,3,1,000", "line 5, column 4: '000' lies beyond"),
        (CLEAN + '2,3,"1,000"', "without a decimal point or separators"),
        (CLEAN + "2,3", "line 5, column 3 (modulus): the value is empty"),
        (CLEAN + "2,ff,7", "column 2 (exponent): 'ff' is not a decimal number; if it is hex"),
        (CLEAN + "#NUM!,3,7", "line 5: '#NUM!,3,7' may be"),
        *(
            (f"{CLEAN}{mark},3,7", "what a spreadsheet shows for a lost value")
            for mark in ("#WERT!", "########", "#NV", "#¡VALOR!", "#DIV/0!", "#ЗНАЧ!")
        ),
        (CLEAN + "####,####,####", "what a spreadsheet shows"),
        (CLEAN + "2,#NUM!,7", "line 5, column 2 (exponent): '#NUM!' is what a spreadsheet shows"),
        ("id," + HEADER + "1,2,3,", "line 2, column 4 (modulus): the value is empty"),
        ("Powers\n2,3,7\n\n" + CLEAN, "line 2: '2,3,7' is a request, but the header comes later"),
        (HEADER + "12345678\\\n9,3,7\nx,3,7", "line 4, column 1"),
        (f"```csv\n{CLEAN}```\n", "line 6: '```' is a Markdown fence"),
        (CLEAN + "2,3,7#1", "column 3 (modulus): '7#1'"),
        (CLEAN + "2,3,-7", "line 5, column 3 (modulus)"),
        (CLEAN + "2,-3,8", "line 5, column 2 (exponent)"),
        (CLEAN + '2,"3,7\n1,1,1\n', "line 5, column 2: the quote is never closed"),
        (HEADER[:-1] + ',n\n2,3,7,"a\n2,3,7,"b"', "line 2, column 4: the quote is never closed"),
        (CLEAN + "\x1b[2J,3,7", "'\\x1b[2J'"),
        (CLEAN.replace("\n", "\r\n\r\n") + "x,3,7", "line 9, column 1"),
        (
            "base,exp,modulus\n2,3,7",
            "the header 'base,exp,modulus' has no column 'exponent'",
        ),
        ("base,base,exponent,modulus\n1,2,3,7", "two columns named 'base'"),
        ("2,3,7\n", "line 1: '2,3,7' is not a header"),
        ("", "no header"),
        (b"PK\x03\x04\x14\0 a workbook", "save it as CSV"),
        (gzip.compress(CLEAN.encode(), mtime=0), "unpack it"),
        (CLEAN.encode("utf-16-le"), "save it as CSV in UTF-8"),
        (CLEAN.encode("utf-16")[:-1], "line 4: this is not a text file"),
        (CLEAN.encode("utf-16") + b"\0\xdc7\0", "line 5: this is not a text file"),
        (CLEAN + "\0", "not a text file"),
    ],
    ids=lambda value: ascii(value[-24:]),
)
def test_a_bad_file_is_refused_with_its_place_and_no_results(contents, cause, tmp_path):
    done = on_file(tmp_path, contents, status=2)
    assert cause in done.stderr
    assert "rows.csv: " in done.stderr
    assert not done.stdout


def test_a_bad_cell_deep_in_a_file_is_reported_once_under_four_ranks(tmp_path):
    done = on_file(tmp_path, HEADER + "2,3,7\n" * 4999 + "2,3x,7\n2,3,7\n", ranks=4, status=2)
    assert done.stderr.count("parexp-mpi: ") == 1
    assert "line 5001, column 2 (exponent)" in done.stderr
    assert not done.stdout


def test_a_header_alone_gives_no_results_and_a_warning(tmp_path):
    done = on_file(tmp_path, HEADER)
    assert (done.stdout, "no rows" in done.stderr) == ("", True)


def test_a_flag_stands_in_for_a_missing_column_only(tmp_path):
    flags = ("--modulus", 1001, "--decimal")
    assert on_file(tmp_path, "b,a\n-2,010\n30,40", *flags, command="modmul").stdout == "981\n199\n"
    assert "column 3 and --modulus both" in on_file(tmp_path, CLEAN, *flags, status=2).stderr


def test_hex_reads_what_openssl_prints(tmp_path):
    pasted = "    00:c3:4f:\n    1e:05"
    expected = f"{pow(0x10, 0x1E5, 0xC34F1E05):#x}\n"
    flags = ("--hex", "--base", 10, "--exponent", "1E5")
    assert engine("modexp", *flags, "--modulus", pasted).stdout == expected
    assert on_file(tmp_path, f'modulus\n"{pasted}"\n', *flags).stdout == expected
    assert "pairs" in engine("modexp", *flags, "--modulus", "c3:4:1e", status=2).stderr
    assert "spreadsheet" in engine("modexp", *flags, "--modulus", "1E+45", status=2).stderr


def test_numbers_wrapped_over_lines():
    modulus = 2**521 - 1
    lines = [str(modulus)[at : at + 68] for at in range(0, 157, 68)]
    flags = ("modexp", "--base", 3, "--exponent", 65537, "--modulus")
    for ending in ("\\\n", "\\\r\n", "\\ "):
        assert engine(*flags, ending.join(lines)).stdout == f"{pow(3, 65537, modulus):#x}\n"
    assert "line break" in engine(*flags, "\n".join(lines), status=2).stderr


@pytest.mark.parametrize("text", ["12\n34", "12:34", "12 34", "0x1f 2e", "1e5", "12\\"])
def test_hex_is_advised_only_for_hexadecimal_letters(text):
    flags = ("modexp", "--base", 3, "--exponent", 5, "--modulus", text)
    assert "--hex" not in engine(*flags, status=2).stderr


def test_fixed_results_keep_their_leading_zeros(tmp_path):
    rows = HEADER + "2,3,65537\n0,1,255\n2,3,256\n5,1,1"
    assert on_file(tmp_path, rows, "--format", "fixed").stdout == "000008\n00\n0008\n00\n"
    assert (
        "fixed, sec1, compressed or evm"
        in on_file(tmp_path, rows, "--format", "der", status=2).stderr
    )
    assert "keep one" in on_file(tmp_path, rows, "--format=fixed", "--decimal", status=2).stderr


def test_an_exponent_may_be_longer_than_other_numbers_and_than_a_usual_row():
    # The bad modulus keeps the engine from computing.
    long = "0x" + "f" * (9 << 20)
    for row, cause in [(f"2,{long},x", "(modulus): 'x'"), (f"{long},2,7", "row is too long")]:
        done = engine("modexp", "--input", "-", input=f"{HEADER}{row}", status=2)
        assert cause in done.stderr


def test_a_wrapped_exponent_may_be_longer_than_a_usual_row():
    wrapped = "0x" + "\\\n".join(["f" * 68] * 140_000)
    done = engine("modexp", "--input", "-", input=f"{HEADER}2,{wrapped},x", status=2)
    assert "(modulus): 'x'" in done.stderr


def test_the_limit_is_exact(tmp_path):
    largest = 2**1048576 - 1
    assert on_file(tmp_path, f"{HEADER}{largest:#x},1,1009").stdout == f"{largest % 1009:#x}\n"
    done = on_file(tmp_path, f"{HEADER}{largest + 1:#x},1,1009", status=2)
    assert "limit of 1048576 bits" in done.stderr


def test_an_endless_number_is_refused_in_little_memory():
    def cap_memory():
        resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))

    endless = f"printf '{HEADER}'; tr '\\0' 7 </dev/zero"
    with subprocess.Popen(["sh", "-c", endless], stdout=subprocess.PIPE) as source:
        done = engine(
            "modexp", "--input", "-", stdin=source.stdout, preexec_fn=cap_memory, status=2
        )
    assert "line 2" in done.stderr
    assert "1048576 bits" in done.stderr
