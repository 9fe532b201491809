#include "ranks/launch.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#include "base/limbs.h"
#include "ranks/transport/transport.h"

static bool mpi_started;

static void start_mpi(int *argc, char ***argv) {
    int provided = 0;
    /* With this, a lone process of Open MPI needs no daemon and no ssh. */
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &provided);
    mpi_started = true;
}

/* The value of the first of these variables that is set, or -1. The list ends with NULL. */
static long first_set(const char *const *names) {
    for (; *names; names++) {
        const char *value = getenv(*names);
        if (value && *value) {
            return strtol(value, NULL, 10);
        }
    }
    return -1;
}

/* How many processes the launcher says that it started, or -1. Slurm's count is its daemons'
 * when mpirun works inside a job, so it only counts without mpirun. */
static long launched_size(void) {
    const long open_mpi = first_set((const char *[]){"OMPI_COMM_WORLD_SIZE", NULL});
    const long pmi = first_set((const char *[]){"PMI_SIZE", NULL});
    const long size = PX_MAX(open_mpi, pmi);
    return size >= 0 ? size : first_set((const char *[]){"SLURM_STEP_NUM_TASKS", NULL});
}

/* This process's rank according to an MPI launcher, or -1. */
static long launched_rank(void) {
    return first_set((const char *[]){"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "PMI_ID",
                                      "PALS_RANKID", "ALPS_APP_PE", NULL});
}

bool px_launched_first(void) {
    const long rank = launched_rank();
    if (rank >= 0) {
        return rank == 0;
    }
    return launched_size() <= 1 || first_set((const char *[]){"SLURM_PROCID", NULL}) <= 0;
}

/* PRRTE is the launcher of Open MPI 5. In 5.0.8 it repeats parts of a long input, and in 5.0.11 it
 * never ends a short one. MPICH's launcher fails openly on a long input, so it needs no refusal. */
bool px_launcher_garbles_input(void) {
    return getenv("PRTE_LAUNCHED") != NULL;
}

static px_world *refuse_separate_processes(long size, bool *speaks, px_error *error) {
    char library[128];
    px_mpi_version(library, sizeof library);
    *speaks = px_launched_first();
    px_error_set(error, PX_BAD_INPUT,
                 "the launcher started %ld separate one-rank processes, not one MPI job. Use the "
                 "mpirun of the library that this program was built with (%s), or `srun "
                 "--mpi=%s`",
                 size, library, strstr(library, "MPICH") ? "pmi2" : "pmix");
    return NULL;
}

px_world *px_launch_start(int *argc, char ***argv, bool *speaks, px_error *error) {
    *speaks = true;
    const long size = launched_size();
#ifndef PX_SIMULATED /* SimGrid starts its ranks with no launcher */
    if (size == 1 || (size < 1 && launched_rank() < 0)) {
        return px_world_alone(error);
    }
#ifdef OPEN_MPI
    /* Open MPI would abort here, with a banner from every process. */
    if (launched_rank() < 0) {
        return refuse_separate_processes(size, speaks, error);
    }
#endif
#endif
    int rank = 0;
    int ranks = 0;
    start_mpi(argc, argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks == 1 && size > 1) {
        return refuse_separate_processes(size, speaks, error);
    }
    *speaks = rank == 0;
    return px_world_open(MPI_Comm_c2f(MPI_COMM_WORLD), error);
}

int px_launch_communicator(const px_world *world, int ranks) {
    if (!mpi_started) {
        start_mpi(NULL, NULL);
    }
    MPI_Comm all = world->size > 1 ? world->transport->comm : MPI_COMM_SELF;
    MPI_Group everyone;
    MPI_Group first;
    MPI_Comm made;
    MPI_Comm_group(all, &everyone);
    MPI_Group_range_incl(everyone, 1, (int[][3]){{0, ranks - 1, 1}}, &first);
    MPI_Comm_create_group(all, first, 0, &made);
    MPI_Group_free(&first);
    MPI_Group_free(&everyone);
    return MPI_Comm_c2f(made);
}

void px_launch_communicator_free(int handle) {
    MPI_Comm comm = MPI_Comm_f2c(handle);
    MPI_Comm_free(&comm);
}

void px_launch_finish(px_world *world) {
    px_world_close(world);
    if (mpi_started) {
        MPI_Finalize();
    }
}
