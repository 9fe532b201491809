/* Measuring what operations and messages cost on this machine. The solver keeps the results. */
#ifndef PX_CALIBRATE_H
#define PX_CALIBRATE_H

#include "solve/recipe.h"

/* One group on one kernel, for every modulus of the same size and parity or for one curve. */
struct px_calibration {
    const px_kernel *kernel;
    int team;
    const char *coords; /* resolved */
    px_costs costs;     /* without those of messages */
    size_t split_bits;
    uint64_t recodings; /* bit i: px_recodings[i] fits the group */
    uint64_t key[3];
    bool default_coords;
    px_calibration *next;
};

/* Uses the method's coordinates, arity and formulas. NULL if the group cannot exist. */
const px_calibration *px_calibrate(px_solver *solver, const px_method *method, const px_work *work,
                                   const px_kernel *kernel, int team, px_error *error);

/* The same for up to PX_MOST_RIVALS kernels, timed side by side. */
bool px_calibrate_rivals(const px_calibration **results, px_solver *solver, const px_method *method,
                         const px_work *work, const px_kernel *const *kernels, size_t count,
                         int team, px_error *error);

/* Sets costs->message, send and contention for elements of this size: among the first `ranks`
 * ranks, which serve, or between two threads of a team of `ranks`. */
bool px_calibrate_messages(px_costs *costs, px_solver *solver, size_t bytes, int ranks,
                           bool on_threads, px_error *error);

/* The other rank's side of that. */
void px_echo(const px_comm *comm, size_t bytes);

void px_calibrations_free(px_solver *solver);

#endif
