/* Times one row of `make bench`: builds of libparexp.so against the peers, interleaved, by a clock
 * around each call of parexp.h. scripts/bench/races.py runs it.
 *
 *   race RANKS SEED SECONDS ROUNDS CASE EXPONENT BATCH VARIANT ENTRY...
 *
 * RANKS     1, or 2 under `mpirun -n 2 --bind-to none`
 * SECONDS   how long to go on, if ROUNDS rounds take less
 * CASE      the modulus's bits, or a curve's name
 * EXPONENT  its bits, 0 for the usual length, or e=N for one value
 * VARIANT   shared, distinct (a new modulus in every request), rsa (by CRT), generator (kG, or one
 *           base for the whole race) or new-base (one base for each call)
 * ENTRY     a peer's name, or LABEL:RANKS:THREADS:CALLS:SCHEDULE:RECODING:KERNEL:LIBRARY. CALLS is
 *           batch, single or table (single calls of a table that is built beforehand). The next
 *           three are all empty for `auto`. Entries on two ranks come first, so that the second
 *           rank is asleep while the others calibrate
 *
 * It prints CSV: entry, version, routine, round, and seconds per request. Every call gets fresh
 * inputs, and all entries the same. Peers that are far behind the fastest one are left out. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "race.h"

enum { RANKS = 1, SEED, SECONDS, ROUNDS, WORK, ENTRIES = WORK + 4 };

_Noreturn void fail(int status, const char *what, const char *why) {
    fprintf(stderr, "race: %s: %s\n", what, why);
    exit(status);
}

int main(int argc, char **argv) {
    static race r;
    px_error error = {0};
    if (argc <= ENTRIES || argc - ENTRIES > MOST_ENTRIES) {
        fail(PX_BAD_INPUT, "usage",
             "race RANKS SEED SECONDS ROUNDS CASE EXPONENT BATCH VARIANT ENTRY...");
    }
    if (!px_peers_load(&error)) {
        fail(PX_BAD_INPUT, "loading the peers", error.message);
    }
    const int rank = start_ranks(strcmp(argv[RANKS], "2") == 0);
    read_work(&r, argv + WORK, strtoull(argv[SEED], NULL, 10));
    for (int i = ENTRIES; i < argc; i++) {
        open_entry(&r.entries[r.entry_count++], argv[i], &r, rank == 0);
    }
    allocate_inputs(&r);
    if (rank == 0) {
        lead(&r, strtod(argv[SECONDS], NULL), strtoul(argv[ROUNDS], NULL, 10));
        dismiss();
    } else {
        follow(&r);
    }
    for (entry *e = r.entries; e < r.entries + r.entry_count; e++) {
        if (e->context) {
            e->close(e->context);
        }
    }
    end_ranks();
    return 0;
}
