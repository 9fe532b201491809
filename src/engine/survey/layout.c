#include "survey/layout.h"

#include <stdlib.h>
#include <string.h>

/* A rank, sorted by machine, host and then `position`. */
typedef struct {
    const char *host;
    uint64_t machine;
    int position;
    int rank;
} location;

static int by_location(const void *left, const void *right) {
    const location *a = left;
    const location *b = right;
    if (a->machine != b->machine) {
        return a->machine < b->machine ? -1 : 1;
    }
    const int hosts = strcmp(a->host, b->host);
    return hosts ? hosts : a->position - b->position;
}

static void mark_machine(bool *shared, const px_place *places, const location *locations,
                         int count) {
    for (int i = 0; i < count; i++) {
        const int core = locations[i].position;
        const double quota = places[locations[i].rank].cpu_quota;
        shared[locations[i].rank] = core < 0 || (quota > 0 && quota < count) ||
                                    (i > 0 && locations[i - 1].position == core) ||
                                    (i + 1 < count && locations[i + 1].position == core);
    }
}

bool px_find_shared(bool *shared, const px_place *places, const px_core_report *reports,
                    int ranks) {
    location *locations = px_alloc((size_t)ranks, sizeof *locations);
    if (!locations) {
        return false;
    }
    for (int rank = 0; rank < ranks; rank++) {
        locations[rank] = (location){"", places[rank].machine, reports[rank].core, rank};
    }
    qsort(locations, (size_t)ranks, sizeof *locations, by_location);
    for (int first = 0, end = 1; end <= ranks; end++) {
        if (end == ranks || locations[end].machine != locations[first].machine) {
            mark_machine(shared, places, locations + first, end - first);
            first = end;
        }
    }
    px_free(locations);
    return true;
}

int px_find_leaders(int *leaders, const px_place *places, int ranks) {
    location *locations = px_alloc((size_t)ranks, sizeof *locations);
    if (!locations) {
        return 0;
    }
    for (int rank = 0; rank < ranks; rank++) {
        locations[rank] = (location){px_place_node(&places[rank]), 0, rank, rank};
    }
    qsort(locations, (size_t)ranks, sizeof *locations, by_location);
    for (int i = 0; i < ranks; i++) {
        leaders[locations[i].rank] =
            i == 0 || strcmp(locations[i].host, locations[i - 1].host) != 0;
    }
    px_free(locations);
    int count = 0;
    for (int rank = 0; rank < ranks; rank++) {
        if (leaders[rank]) {
            leaders[count++] = rank;
        }
    }
    return count;
}

bool px_find_turns(int *turns, const px_place *places, int ranks) {
    location *locations = px_alloc((size_t)ranks, sizeof *locations);
    if (!locations) {
        return false;
    }
    for (int rank = 0; rank < ranks; rank++) {
        locations[rank] = (location){"", places[rank].machine, rank, rank};
    }
    qsort(locations, (size_t)ranks, sizeof *locations, by_location);
    for (int i = 0, turn = 0; i < ranks; i++) {
        turn = i > 0 && locations[i].machine == locations[i - 1].machine ? turn + 1 : 0;
        turns[locations[i].rank] = turn;
    }
    px_free(locations);
    return true;
}
