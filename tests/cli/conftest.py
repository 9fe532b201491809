"""What the tests of file jobs share."""

from pathlib import Path

import pytest
from support import engine, mpirun, run

from parexp import paths


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def watched(tmp_path_factory):
    """Like `engine`, but under watcher.c, whose settings are the further keywords."""
    library = tmp_path_factory.mktemp("watcher") / "watcher.so"
    source = Path(__file__).with_name("watcher.c")
    run(["mpicc", "-D_GNU_SOURCE", "-shared", "-fPIC", source, "-o", library, "-ldl"])

    def launch(*words, ranks=None, pace=None, strike=None, traffic=None, env=None, **options):
        settings = {"WATCH_PACE": pace, "WATCH_STRIKE": strike, "WATCH_TRAFFIC": traffic}
        settings = {name: str(value) for name, value in settings.items() if value}
        settings |= {"LD_PRELOAD": str(library), **(env or {})}
        if ranks is None:
            return engine(*words, env=settings, **options)
        assignments = [f"{name}={value}" for name, value in settings.items()]
        return mpirun(ranks, "env", *assignments, paths.engine(), *words, **options)

    launch.library = str(library)
    return launch
