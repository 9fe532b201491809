/* Opening a world, and its collectives. */
#include "ranks/world.h"

#include <string.h>

#include "base/clock.h"
#include "base/cpu.h"
#include "base/limbs.h"
#include "ranks/transport/transport.h"

/* Runs a non-blocking collective, named without its last two arguments, to its end. */
#define COLLECTIVE(world, call, ...)                                                               \
    do {                                                                                           \
        MPI_Request request;                                                                       \
        px_clock_catch_up();                                                                       \
        call(__VA_ARGS__, (world)->transport->comm, &request);                                     \
        px_transport_wait((world), &request);                                                      \
    } while (0)

void px_world_broadcast(const px_world *world, void *data, size_t bytes) {
    const size_t most = (size_t)1 << 30;
    for (size_t at = 0; world->size > 1 && at < bytes; at += most) {
        COLLECTIVE(world, MPI_Ibcast, (char *)data + at, (int)PX_MIN(bytes - at, most), MPI_BYTE,
                   0);
    }
}

void px_world_gather(const px_world *world, void *all, const void *mine, size_t bytes) {
    if (world->size == 1) {
        memmove(all, mine, bytes);
        return;
    }
    COLLECTIVE(world, MPI_Igather, mine, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, 0);
}

static int reduce(const px_world *world, int mine, MPI_Op operation) {
    int all = mine;
    if (world->size > 1 && world->simulated) {
        /* SimGrid's MPI_Iallreduce sends from every rank to every other, which takes it seconds. */
        COLLECTIVE(world, MPI_Ireduce, &mine, &all, 1, MPI_INT, operation, 0);
        px_world_broadcast(world, &all, sizeof all);
    } else if (world->size > 1) {
        COLLECTIVE(world, MPI_Iallreduce, &mine, &all, 1, MPI_INT, operation);
    }
    return all;
}

void px_world_barrier(const px_world *world) {
    reduce(world, 0, MPI_MIN);
}

bool px_world_agree(const px_world *world, bool ok, px_error *error) {
    const int failed = reduce(world, ok ? world->size : world->rank, MPI_MIN);
    if (failed < world->size && world->size > 1) {
        COLLECTIVE(world, MPI_Ibcast, error, (int)sizeof *error, MPI_BYTE, failed);
    }
    return failed == world->size;
}

/* Rank 0 learns where every rank runs, and tells each what follows from that. */
static void survey_places(px_world *world) {
    const int count = world->rank == 0 ? world->size : 0;
    px_world_gather(world, world->places, &world->place, sizeof world->place);
    px_places_drop_inherited_node(world->places, count);
    px_places_share_out(world->places, world->simulated ? 0 : count); /* one host runs all those */
    if (world->size > 1) {
        px_place own;
        COLLECTIVE(world, MPI_Iscatter, world->places, sizeof own, MPI_BYTE, &own, sizeof own,
                   MPI_BYTE, 0);
        world->local_index = world->simulated ? world->rank : own.index;
        bool *crowded = &world->transport->waiting.crowded;
        *crowded = world->rank == 0 && px_world_oversubscribed(world, world->size, 1);
        px_world_broadcast(world, crowded, sizeof *crowded);
    }
}

/* `comm` is MPI_COMM_NULL for a rank that is alone. */
static px_world *open_world(MPI_Comm comm, px_error *error) {
    px_transport transport = {.comm = comm};
    px_world draft = {.size = 1, .transport = &transport};
    draft.messages.size = draft.fastest.size = 1;
#ifdef PX_SIMULATED
    draft.simulated = true;
#endif
    if (comm != MPI_COMM_NULL) {
        MPI_Comm_rank(comm, &draft.rank);
        MPI_Comm_size(comm, &draft.size);
    }
    px_place_probe(&draft.place);
    draft.features = (unsigned)reduce(&draft, (int)px_cpu_features(), MPI_BAND);

    const size_t places = draft.rank == 0 ? (size_t)draft.size : 0;
    px_world *world =
        px_new(sizeof *world + sizeof transport + places * sizeof(px_place), NULL, error);
    const bool ok =
        draft.size <= PX_MAX_RANKS ||
        px_bad_input(error, "%d ranks are more than the limit of %d", draft.size, PX_MAX_RANKS);
    if (!px_world_agree(&draft, ok && world, error) || !world) {
        px_free(world);
        return NULL;
    }
    *world = draft;
    world->transport = memcpy(world + 1, &transport, sizeof transport);
    world->places = (px_place *)(world->transport + 1);
    survey_places(world);
    if (comm != MPI_COMM_NULL) {
        px_transport_open(world);
    }
    return world;
}

px_world *px_world_open(int communicator, px_error *error) {
    MPI_Comm comm = MPI_COMM_NULL;
    if (MPI_Comm_dup(MPI_Comm_f2c(communicator), &comm) != MPI_SUCCESS) {
        px_error_set(error, PX_FAILED, "MPI cannot make another communicator; free some first");
        return NULL;
    }
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL); /* a lost message must not become a hang */
    px_world *world = open_world(comm, error);
    if (!world) {
        MPI_Comm_free(&comm);
    }
    return world;
}

px_world *px_world_alone(px_error *error) {
    return open_world(MPI_COMM_NULL, error);
}

void px_world_close(px_world *world) {
    if (world && world->transport->comm != MPI_COMM_NULL) {
        px_interrupt_drain(world);
        if (world->transport->window != MPI_WIN_NULL) {
            MPI_Win_free(&world->transport->window);
        }
        MPI_Comm_free(&world->transport->comm);
    }
    px_free(world);
}

int px_ranks_with_cores(const px_world *world, int ranks, int threads) {
    while (ranks > 1 && px_world_oversubscribed(world, ranks, threads)) {
        ranks--;
    }
    return PX_MAX(ranks, 1);
}

void px_mpi_version(char *text, size_t size) {
    char version[MPI_MAX_LIBRARY_VERSION_STRING + 1] = "";
    int length = 0;
    MPI_Get_library_version(version, &length);
    snprintf(text, size, "%.*s", (int)strcspn(version, "\n"), version);
}
