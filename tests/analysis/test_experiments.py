"""`advise` and `reproduce` on the real engine, with too few rounds for any time to matter."""

import json
import shlex

import pandas as pd
import pytest
from support import engine, parexp

from parexp.papers import PAPERS, examine
from parexp.papers.run import run_untimed
from parexp.stats import select


def test_lara_is_reproduced_from_real_and_simulated_runs(tmp_path, simulator):
    done = parexp("reproduce", "Lara", "--quick", "--rounds", 2, "--out", tmp_path, timeout=900)
    claims = pd.read_csv(tmp_path / "claims.csv")
    assert "none" not in {*claims["timing"]}
    planned = claims[claims["claim"].str.match("Eq. 6|Figure 1|Section 4")]
    assert list(planned["verdict"]) == ["reproduced"] * 5
    timed = select(claims, timing=["measured", "simulated"])
    assert len(timed) == 9 and timed["verdict"].str.match("inconclusive|not testable").all()
    assert set(timed["launches"] + timed["busy_launches"]) == {1, 2}  # φ is in both experiments
    assert set(claims["run"]) == {"quick"}
    assert (
        "quick run" in done.stdout and "quick run" in (tmp_path / "report/report.html").read_text()
    )
    optima = claims[claims["rule"] == "optimum"]
    assert list(optima["verdict"].str.match("inconclusive")) == [True, True]
    working = examine("lara", tmp_path).evidence.rows().query("processors == ranks")
    most = working.groupby("schedule")["ranks"].max()
    assert (most["uniform-gather"], most["balanced-gather"]) == (64, 23)


def test_the_engines_counts_are_arrudas_but_for_mof_and_the_ratio(tmp_path):
    run_untimed(PAPERS["arruda"], tmp_path)
    claims = select(examine("arruda", tmp_path).claims, timing="counted")
    failed = claims[claims["verdict"] != "reproduced"]["claim"]
    assert len(claims) == 22
    assert [claim[:12] for claim in failed] == ["Table I: MOF", "Conclusion: "]


def test_advice_gives_flags_that_the_engine_takes():
    done = parexp("advise", "modexp", "--bits", 512, "--seconds", 0.5, "--json")
    advice = json.loads(done.stdout)
    assert advice["answer"] in ("yes", "no", "inconclusive")
    for side in filter(None, (advice["parallel"], advice["serial"])):
        words = shlex.split(side["command"])
        ranks = int(words[2]) if words[0] == "mpirun" else None
        flags = words[words.index("modexp") : words.index("--input")]
        base, exponent, modulus = 3**300, 5**200, 2**512 - 569
        request = ["--base", base, "--exponent", exponent, "--modulus", modulus]
        assert int(engine(*flags, *request, ranks=ranks).stdout, 16) == pow(base, exponent, modulus)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["larra"], "Did you mean 'lara'?"),
        (["--launcher", "slrum"], "--launcher"),
        (["--no-run"], "not a folder"),
        (["--launches", 501], "--launches: 501 is out of range"),
        (["--compare", "absent"], "absent does not exist"),
    ],
)
def test_bad_usage_is_refused_before_any_work(tmp_path, arguments, message):
    assert message in parexp("reproduce", "--out", tmp_path / "out", *arguments, status=2).stderr
    assert not (tmp_path / "out").exists()
