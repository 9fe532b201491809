"""`parexp advise` and `parexp reproduce`: the commands that run experiments and judge them."""

import json
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from parexp.cli import Version
from parexp.errors import Exit, InputError


def advise(
    workload: Annotated[str, typer.Argument(metavar="WORKLOAD", help="modexp, kp or modmul.")],
    bits: Annotated[
        int | None, typer.Option(metavar="N", help="The modulus's length. Default: 2048.")
    ] = None,
    curve: Annotated[
        str | None, typer.Option(metavar="NAME", help="The curve for kp. Default: secp256r1.")
    ] = None,
    exponent_bits: Annotated[
        int | None, typer.Option(metavar="N", help="The exponent's length.")
    ] = None,
    seconds: Annotated[
        float, typer.Option(metavar="S", help="The most time to spend sampling.")
    ] = 20,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the records here.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the advice as JSON.")] = False,
    version: Version = False,
    contender: Annotated[
        list[str] | None, typer.Option(metavar="FILE.so", help="Your own code, to time as well.")
    ] = None,
    fixed_base: Annotated[
        bool, typer.Option("--fixed-base", help="Many requests share one base or point.")
    ] = False,
    terms: Annotated[
        int | None,
        typer.Option(metavar="N", help="A multi-exponentiation or MSM of this many terms."),
    ] = None,
    primes: Annotated[
        int | None, typer.Option(metavar="N", help="The modulus has this many known prime factors.")
    ] = None,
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
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for records and verdicts.")],
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PAPER]...", help="lara, al-somani, anagreh, arruda or kanniah. Default: all."
        ),
    ] = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Use fewer rank counts and samples.")
    ] = False,
    launcher: Annotated[
        str, typer.Option(metavar="NAME", help="Run on local, slurm or simgrid.")
    ] = "local",
    site: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A site file; see jobs/site.toml.")
    ] = None,
    rounds: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="The rounds in each launch; without --launches, launch only once.",
        ),
    ] = None,
    no_run: Annotated[
        bool, typer.Option("--no-run", help="Only judge the records in --out. Needs no MPI.")
    ] = False,
    version: Version = False,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="The seed of the inputs.")] = 1,
    launches: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="The most launches of one case. Default: 52, or 20 with --quick.",
        ),
    ] = None,
    minutes: Annotated[
        float | None,
        typer.Option(
            min=0.001, metavar="M", help="Start no further series of launches after this long."
        ),
    ] = None,
    compare: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Another run's folder. Exit 1 if verdicts contradict."),
    ] = None,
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
    from parexp.sweep import Launcher, load_site

    chosen = [papers.find_paper(name) for name in names or papers.PAPERS]
    where = Launcher(one_of("--launcher", launcher, [each.value for each in Launcher]))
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
    studies = verdicts.studies_in(out)
    files = [verdicts.write_claims(studies, out)]
    if status is not Exit.INCOMPLETE:
        typer.echo("Drawing the report.", err=True)
        files.append(verdicts.write_verdicts(studies, out, out / "report"))
    notes = verdicts.busy_notes(studies)
    if other is not None:
        text, agreed = comparison(read_claims(out), other)
        notes.append(text)
        status = status or (Exit.DONE if agreed else Exit.FAILED)
    typer.echo("\n".join([verdicts.tally(studies).to_text(), *notes, "", *map(str, files)]))
    raise typer.Exit(status)
