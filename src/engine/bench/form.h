/* Work that `bench` does not run as a job of single requests: powers of a fixed base, and products
 * or sums of many terms. Each form is one file, and one line in px_form_of. */
#ifndef PX_FORM_H
#define PX_FORM_H

#include "bench/label.h"
#include "solve/solver.h"

/* Everything runs on rank 0, while the other ranks serve its orders. A request is the case's
 * `terms` adjacent px_requests. */
typedef struct {
    /* Makes a method ready for batches of label->batch requests, and returns its state. It sets the
     * label's `processors` and its method's names, but leaves `ranks` and `threads` as they were
     * offered. On one processor the schedule is named `serial`. A method that cannot exist is bad
     * input. */
    void *(*open)(px_label *label, px_solver *solver, const px_case *c, const px_method *method,
                  px_error *error);
    /* Timed: answers `count` requests, at most a batch. False if it failed. */
    bool (*solve)(void *state, px_value *answers, const px_request *requests, size_t count);
    /* Adds members to the method's plan in the manifest, `predicted_seconds` among them. */
    void (*write_plan)(void *state, px_json *json);
    /* Optional: a sentence to print under the case's table. */
    void (*note)(void *state, char *text, size_t size);
    void (*close)(void *state);

    /* Optional, in place of px_case_draw and the oracle: seeded inputs with independent answers. */
    void *(*open_inputs)(const px_case *c, size_t batch, px_error *error);
    /* Index `batch` is the request to warm up on. Its answer is not used. */
    void (*draw)(void *inputs, px_request *terms, px_value *answer, uint64_t round, size_t index);
    void (*close_inputs)(void *inputs);
} px_form;

extern const px_form px_fixed_base_form;
extern const px_form px_sum_form;

/* NULL for single requests. */
const px_form *px_form_of(const px_variant *variant);

#endif
