/* A user's split, in C or in Python, as a contender.
 *
 * Its code never runs on the ranks. Rank 0 calls it for each rank in turn, outside the timed
 * region, and only records the steps. Elements are opaque, so the steps cannot depend on what a
 * rank receives, and every mistake but a wrong result shows before anything runs. The schedule
 * `split` then runs the steps, on ranks, threads, virtual ranks or the simulator alike. */
#ifndef PX_SPLIT_H
#define PX_SPLIT_H

#include "bench/libraries/library.h"
#include "ops/power/choose.h"
#include "ops/power/schedules/split.h"

/* The steps of a batch. Start from {recipe}, and free it in any case. */
typedef struct {
    const px_recipe *recipe;
    px_packet *steps; /* for each of the ranks that the recipe was offered */
    size_t step_count;
    int ranks; /* up to the last that sends or receives */
    bool reads_scalar;
} px_script;

/* Adds the steps for one more scalar, unless those that it has serve for all. */
bool px_script_add(px_script *script, mpz_srcptr scalar, px_error *error);
void px_script_free(px_script *script);

/* px_power_executor.choose, for a method that may be a split. A mistake in that is a failure, and
 * not bad input to be skipped. */
bool px_split_choose(px_finalists *finalists, px_solver *solver, px_method method,
                     const px_work *work, px_error *error);

/* ---- Inside this folder ---- */

/* One rank's recording. */
typedef struct {
    parexp_split shown; /* to the user's code */
    const px_library *split;
    px_script *script;
    mpz_srcptr scalar;
    px_error *error;
} px_recorder;

/* A step as the user's code gave it. An element is the number of the step that made it, from 1. */
typedef struct {
    int64_t kind, x, y, low, high, n;
} px_given_step;

/* Checks a step, and adds it after those of shown.rank. Returns its number, or 0 for an error. */
long px_record_step(px_recorder *recorder, px_given_step given);

/* The script's latest request has been recorded on all ranks. */
bool px_script_finish_request(px_script *script, px_error *error);

/* Each of these records the steps of rank shown.rank that follow its BASE. The ranks come in order.
 */
bool px_record_in_c(px_recorder *recorder);
bool px_record_in_python(px_recorder *recorder);

#endif
