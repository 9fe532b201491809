"""`parexp advise` and `parexp reproduce`: the commands that run experiments and judge them."""

import json
import tempfile
from pathlib import Path

import typer

from parexp.cli.options import REQUIRED, argument, option, switch
from parexp.cli.sweep import LAUNCHER, SITE
from parexp.errors import Exit, InputError


def advise(
    workload: str = argument("WORKLOAD", "modexp, kp or modmul."),
    bits: int | None = option("N", "The modulus's length. Default: 2048."),
    curve: str | None = option("NAME", "The curve for kp. Default: secp256r1."),
    exponent_bits: int | None = option("N", "The exponent's length."),
    seconds: float = option("S", "The most time to spend sampling.", 20),
    out: Path | None = option("DIR", "Keep the records here."),
    as_json: bool = switch("--json", "Print the advice as JSON."),
    contender: list[str] | None = option("FILE", "Your own code, to time as well."),
    fixed_base: bool = switch("--fixed-base", "Many requests share one base or point."),
    terms: int | None = option("N", "A multi-exponentiation or MSM of this many terms."),
    primes: int | None = option("N", "The modulus has this many known prime factors."),
) -> None:
    """Measure whether more cores beat the fastest installed library on this machine.

    Example: parexp advise modexp --bits 2048
    """
    from parexp import advise as advice
    from parexp.stats import summarize
    from parexp.sweep import run_sweep, usable_cores

    workload = workload.lower()
    work = advice.kind_of_work(workload, fixed_base=fixed_base, terms=terms, primes=primes)
    case = advice.problem(workload, bits, curve, exponent_bits, **work)
    case |= {"contender": ",".join(contender)} if contender else {}
    sweep = advice.experiments(workload, case, usable_cores(), seconds)
    with tempfile.TemporaryDirectory(prefix="parexp-advise-") as scratch:
        if status := run_sweep(sweep, out or scratch):
            if not out:
                typer.echo("Give --out DIR to keep the samples and logs.", err=True)
            raise typer.Exit(status)
        answer = advice.advise(summarize(out or scratch))
    typer.echo(json.dumps(answer.as_json(), indent=1) if as_json else answer)


def reproduce(
    out: Path = option("DIR", "The folder for records and verdicts.", REQUIRED),
    names: list[str] | None = argument(
        "[PAPER]...", "lara, al-somani, anagreh, arruda or kanniah. Default: all.", None
    ),
    quick: bool = switch("--quick", "Use fewer rank counts and samples."),
    launcher: str = LAUNCHER,
    site: Path | None = SITE,
    rounds: int | None = option(
        "N", "The rounds in each launch; without --launches, launch only once.", min=1
    ),
    no_run: bool = switch("--no-run", "Only judge the records in --out. Needs no MPI."),
    seed: int = option("N", "The seed of the inputs.", 1, min=0),
    launches: int | None = option(
        "N", "The most launches of one case. Default: 52, or 20 with --quick.", min=1
    ),
    minutes: float | None = option(
        "M", "Start no further series of launches after this long.", min=0.001
    ),
    compare: Path | None = option("DIR", "Another run's folder. Exit 1 if verdicts contradict."),
) -> None:
    """Run the papers' experiments, and judge each published claim.

    Cases are launched again until their claims are decided or the budget ends. Rank counts that
    this machine lacks are simulated. The same command again resumes.

    Example: parexp reproduce --quick --out results/papers
    """
    from parexp import papers
    from parexp.papers import run, verdicts
    from parexp.papers.compare import comparison, read_claims
    from parexp.report.page import prepare_folder
    from parexp.stats.selection import one_of
    from parexp.sweep import LAUNCHERS, load_site

    chosen = [papers.find_paper(name) for name in names or papers.PAPERS]
    where = one_of("--launcher", launcher, LAUNCHERS)
    options = run.Options(
        where, load_site(site) if site else None, quick, rounds, seed, launches, minutes
    )
    other = read_claims(compare) if compare else None
    status = Exit.DONE
    if no_run and not out.is_dir():
        raise InputError(f"{out} is not a folder. With --no-run, give that of an earlier run")
    if not no_run:
        prepare_folder(out)
        status = run.run_papers(chosen, out, options)
    if status is Exit.WRONG:
        raise typer.Exit(status)
    typer.echo("Reading the records and judging the claims.", err=True)
    # New records outdate the folder's verdicts, so a run writes them again for all its papers.
    keys = list(dict.fromkeys(paper.key for paper in chosen))
    studies = verdicts.studies_in(out, keys if no_run and names else ())
    claims, report = out, out / "report"
    if len(studies) < len(verdicts.papers_in(out)):  # keep the verdicts on the others
        claims = report = out / "-".join(["report", *keys])
    files = [verdicts.write_claims(studies, claims)]
    if status is not Exit.INCOMPLETE:
        typer.echo("Drawing the report.", err=True)
        files.append(verdicts.write_verdicts(studies, report))
    studies = [study for study in studies if study.paper.key in keys] or studies
    notes = verdicts.busy_notes(studies)
    if other is not None:
        text, agreed = comparison(read_claims(claims).query("paper in @keys"), other)
        notes.append(text)
        status = status or (Exit.DONE if agreed else Exit.FAILED)
    typer.echo("\n".join([verdicts.tally(studies).to_text(), *notes, "", *map(str, files)]))
    raise typer.Exit(status)
