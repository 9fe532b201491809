"""`bench --trace` puts every rank on rank 0's clock, however badly round trips measure the gap."""

import pandas as pd
import pytest
from support import mpirun, run

from parexp import paths

# Each rank's clock is AHEAD seconds ahead of the one before. Ranks exchange their times as 8 bytes,
# and those that go in one direction are held up for far longer than a run takes.
SOURCE = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdlib.h>
#include <time.h>

static int rank(void) {
    return atoi(getenv("OMPI_COMM_WORLD_RANK") ?: getenv("PMI_RANK") ?: "0");
}

int clock_gettime(clockid_t clock, struct timespec *now) {
    __typeof__(clock_gettime) *real = dlsym(RTLD_NEXT, "clock_gettime");
    const int status = real(clock, now);
    now->tv_sec += clock == CLOCK_MONOTONIC ? AHEAD * rank() : 0;
    return status;
}

static void hold_up(int count, MPI_Datatype type) {
    if (count == 8 && type == MPI_BYTE && (rank() == 0) == OUTWARD) {
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    }
}

int MPI_Send(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
    hold_up(count, type);
    return PMPI_Send(data, count, type, to, tag, comm);
}

int MPI_Isend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request *request) {
    hold_up(count, type);
    return PMPI_Isend(data, count, type, to, tag, comm, request);
}
"""


@pytest.mark.parametrize("ahead", [0, 1000], ids=["one-clock", "own-clocks"])
@pytest.mark.parametrize("outward", [1, 0], ids=["slow-out", "slow-back"])
def test_every_rank_computes_and_sends_within_the_run(tmp_path, ahead, outward):
    source, library = tmp_path / "link.c", tmp_path / "link.so"
    source.write_text(SOURCE)
    defines = [f"-DAHEAD={ahead}", f"-DOUTWARD={outward}"]
    run(["mpicc", *defines, "-shared", "-fPIC", "-o", library, source, "-ldl"])
    flags = "modexp --bits 256 --schedule balanced,pipeline --recoding binary --kernel plain"
    flags += " --ranks 2 --libraries none --trace --rounds 1"
    command = ["env", f"LD_PRELOAD={library}", paths.engine(), "bench", *flags.split()]
    mpirun(2, *command, "--out", tmp_path / "out", env={"PAREXP_TRANSPORT": "messages"})
    trace = pd.read_csv(tmp_path / "out" / "trace.csv").query("ranks == 2")
    assert set(trace.schedule) == {"balanced", "pipeline"}
    for _, spans in trace.groupby("schedule"):
        other = spans[spans["rank"] == 1]
        assert set(other.activity) == {"compute", "wait", "message"}
        last_send = other[other.activity == "message"].start.max()
        assert last_send <= spans[spans["rank"] == 0].end.max() + 1e-9  # the file's last digit
