/* What rank 0 works out from where the ranks run. */
#include <string.h>

#include "survey/nodes/run.h"

/* Seats the ranks of the machine whose lowest rank is `first`. */
static void seat_machine(px_seat *seats, const px_place *places, const px_core_report *cores,
                         int first, int ranks) {
    int count = 0;
    int on_core[1 + PX_MAX_CPUS] = {0}; /* the first counts the ranks that are not pinned */
    for (int rank = first; rank < ranks; rank++) {
        if (places[rank].machine == places[first].machine) {
            seats[rank].turn = count++;
            on_core[1 + cores[rank].core]++;
        }
    }
    for (int rank = first; rank < ranks; rank++) {
        if (places[rank].machine == places[first].machine) {
            const int core = cores[rank].core;
            const double quota = places[rank].cpu_quota;
            seats[rank].shared = core < 0 || on_core[1 + core] > 1 || (quota > 0 && quota < count);
        }
    }
}

/* It goes by name: one machine may hold several nodes, as containers and a private Slurm do. Of
 * other machines' ranks, only the leaders' names need comparing. */
static bool leads(const px_seat *seats, const px_place *places, int rank) {
    for (int lower = rank - 1; lower >= 0; lower--) {
        if ((places[lower].machine == places[rank].machine || seats[lower].leads) &&
            strcmp(px_place_node(&places[lower]), px_place_node(&places[rank])) == 0) {
            return false;
        }
    }
    return true;
}

void px_find_seats(px_seat *seats, const px_place *places, const px_core_report *cores, int ranks) {
    for (int rank = 0; rank < ranks; rank++) {
        seats[rank].leads = leads(seats, places, rank);
        if (seats[rank].turn == 0) {
            seat_machine(seats, places, cores, rank, ranks);
        }
    }
}
