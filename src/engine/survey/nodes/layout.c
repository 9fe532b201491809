/* What rank 0 works out from where the ranks run. */
#include <stdlib.h>
#include <string.h>

#include "survey/nodes/run.h"

/* A rank, sorted by machine and then by core. */
typedef struct {
    uint64_t machine;
    int core;
    int rank;
} location;

static int by_location(const void *left, const void *right) {
    const location *a = left;
    const location *b = right;
    if (a->machine != b->machine) {
        return a->machine < b->machine ? -1 : 1;
    }
    return a->core - b->core;
}

/* The ranks of one machine, sorted by their cores. */
static void seat_machine(px_seat *seats, const px_place *places, const location *ranks, int count) {
    for (int i = 0; i < count; i++) {
        const int core = ranks[i].core;
        const double quota = places[ranks[i].rank].cpu_quota;
        seats[ranks[i].rank].turn = i;
        seats[ranks[i].rank].shared = core < 0 || (quota > 0 && quota < count) ||
                                      (i > 0 && ranks[i - 1].core == core) ||
                                      (i + 1 < count && ranks[i + 1].core == core);
    }
}

/* It goes by name: one machine may hold several nodes, as containers and a private Slurm do. */
static bool leads(const px_place *places, int rank) {
    int lower = rank - 1;
    while (lower >= 0 && strcmp(px_place_node(&places[lower]), px_place_node(&places[rank])) != 0) {
        lower--;
    }
    return lower < 0;
}

bool px_find_seats(px_seat *seats, const px_place *places, const px_core_report *cores, int ranks) {
    location *sorted = px_alloc((size_t)ranks, sizeof *sorted);
    if (!sorted) {
        return false;
    }
    for (int rank = 0; rank < ranks; rank++) {
        seats[rank].leads = leads(places, rank);
        sorted[rank] = (location){places[rank].machine, cores[rank].core, rank};
    }
    qsort(sorted, (size_t)ranks, sizeof *sorted, by_location);
    for (int first = 0, end = 1; end <= ranks; end++) {
        if (end == ranks || sorted[end].machine != sorted[first].machine) {
            seat_machine(seats, places, sorted + first, end - first);
            first = end;
        }
    }
    px_free(sorted);
    return true;
}
