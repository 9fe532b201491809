#include "survey/layout.h"

#include <stdlib.h>
#include <string.h>

/* A rank, sorted by host, machine and then `position`. */
typedef struct {
    const char *host;
    uint64_t machine;
    int position;
    int rank;
} seat;

static int by_seat(const void *left, const void *right) {
    const seat *a = left;
    const seat *b = right;
    if (a->machine != b->machine) {
        return a->machine < b->machine ? -1 : 1;
    }
    const int hosts = strcmp(a->host, b->host);
    return hosts ? hosts : a->position - b->position;
}

static void mark_machine(bool *shared, const px_place *places, const seat *seats, int count) {
    for (int i = 0; i < count; i++) {
        const int core = seats[i].position;
        const double quota = places[seats[i].rank].cpu_quota;
        shared[seats[i].rank] = core < 0 || (quota > 0 && quota < count) ||
                                (i > 0 && seats[i - 1].position == core) ||
                                (i + 1 < count && seats[i + 1].position == core);
    }
}

bool px_find_shared(bool *shared, const px_place *places, const px_core_report *reports,
                    int ranks) {
    seat *seats = px_alloc((size_t)ranks, sizeof *seats);
    if (!seats) {
        return false;
    }
    for (int rank = 0; rank < ranks; rank++) {
        seats[rank] = (seat){"", places[rank].machine, reports[rank].core, rank};
    }
    qsort(seats, (size_t)ranks, sizeof *seats, by_seat);
    for (int first = 0, end = 1; end <= ranks; end++) {
        if (end == ranks || seats[end].machine != seats[first].machine) {
            mark_machine(shared, places, seats + first, end - first);
            first = end;
        }
    }
    px_free(seats);
    return true;
}

int px_find_leaders(int *leaders, const px_place *places, int ranks) {
    seat *seats = px_alloc((size_t)ranks, sizeof *seats);
    if (!seats) {
        return 0;
    }
    for (int rank = 0; rank < ranks; rank++) {
        seats[rank] = (seat){places[rank].host, 0, rank, rank};
    }
    qsort(seats, (size_t)ranks, sizeof *seats, by_seat);
    for (int i = 0; i < ranks; i++) {
        leaders[seats[i].rank] = i == 0 || strcmp(seats[i].host, seats[i - 1].host) != 0;
    }
    px_free(seats);
    int count = 0;
    for (int rank = 0; rank < ranks; rank++) {
        if (leaders[rank]) {
            leaders[count++] = rank;
        }
    }
    return count;
}
