/* Charges the libraries and contenders by the request, so that they keep step with parexp's own
 * methods. An open instance gets calls that pass on to the real ones. */
#include "bench/libraries/library.h"
#include "bench/simulate/wrap.h"

typedef struct {
    const parexp_contender *real;
    void *state;
    px_subject subject;
} charged_library;

static void load(void *state, size_t index, const parexp_term *term) {
    charged_library *self = state;
    PX_CHARGE(px_routine_of(&self->subject, "load"), 1, self->real->load(self->state, index, term));
}

static void run(void *state, size_t first, size_t count) {
    charged_library *self = state;
    PX_CHARGE(px_routine_of(&self->subject, "run"), count,
              self->real->run(self->state, first, count));
}

static bool fetch(void *state, size_t index, parexp_result *result) {
    charged_library *self = state;
    return PX_CHARGE(px_routine_of(&self->subject, "fetch"), 1,
                     self->real->fetch(self->state, index, result));
}

static void close_library(void *state) {
    charged_library *self = state;
    PX_CHARGE(NULL, 0, self->real->close(self->state));
    px_free(self);
}

/* Opening is in no sample, and some libraries time their routines in it. */
PX_WRAP(bool, px_instance_open)
(px_instance *instance, const px_library *library, const px_library_work *work) {
    const bool opened = PX_CHARGE(NULL, 0, PX_REAL(px_instance_open)(instance, library, work));
    if (opened) {
        charged_library *self = px_must_allocate(sizeof *self);
        *self = (charged_library){&library->calls, .state = instance->state};
        px_subject_init(&self->subject, work->domain, "%s, %zu terms", library->name, work->terms);
        instance->calls = (parexp_contender){.load = load, run, fetch, close_library};
        instance->state = self;
    }
    return opened;
}

/* The expected answers are in no sample either. */
PX_WRAP(void, px_oracle_answer)
(px_value *result, const px_instance *oracle, const px_workload *workload,
 const px_request *request, size_t repeat) {
    PX_CHARGE(NULL, 0, PX_REAL(px_oracle_answer)(result, oracle, workload, request, repeat));
}

/* Every rank reads each library's file at the start, which is in no sample. */
PX_WRAP(bool, px_sha256_of)(px_sha256 *hash, FILE *in) {
    return PX_CHARGE(NULL, 0, PX_REAL(px_sha256_of)(hash, in));
}
