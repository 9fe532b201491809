/* The calls of parexp_split.h. The first mistake leaves the user's function at once. */
#include <setjmp.h>

#include "bench/libraries/built_in.h"
#include "bench/split/split.h"

typedef struct {
    parexp_split shown; /* a copy, which the user's code may change */
    px_recorder *recorder;
    jmp_buf mistake;
} call;

static parexp_element note(parexp_split *s, px_given_step step) {
    call *self = (call *)s;
    const long id = px_record_step(self->recorder, step);
    if (id == 0) {
        longjmp(self->mistake, 1);
    }
    return (parexp_element){id};
}

static parexp_element multiply(parexp_split *s, parexp_element x, long low, long high, long shift) {
    return note(s, (px_given_step){PX_STEP_MULTIPLY, x.id, 1, low, high, shift});
}

static parexp_element dbl(parexp_split *s, parexp_element x, long times) {
    return note(s, (px_given_step){PX_STEP_DOUBLE, x.id, 1, .n = times});
}

static parexp_element add(parexp_split *s, parexp_element x, parexp_element y) {
    return note(s, (px_given_step){PX_STEP_ADD, x.id, .y = y.id});
}

static parexp_element negate(parexp_split *s, parexp_element x) {
    return note(s, (px_given_step){PX_STEP_NEGATE, x.id, .y = 1});
}

static parexp_element identity(parexp_split *s) {
    return note(s, (px_given_step){PX_STEP_IDENTITY, 1, .y = 1});
}

static void send_to(parexp_split *s, parexp_element x, int to) {
    note(s, (px_given_step){PX_STEP_SEND, x.id, 1, .n = to});
}

static parexp_element receive(parexp_split *s, int from) {
    return note(s, (px_given_step){PX_STEP_RECEIVE, 1, 1, .n = from});
}

static mpz_srcptr scalar(parexp_split *s) {
    ((call *)s)->recorder->script->reads_scalar = true;
    return ((call *)s)->recorder->scalar;
}

bool px_record_in_c(px_recorder *recorder) {
    const parexp_split *s = &recorder->shown;
    call self = {{s->rank, s->ranks, s->bits, s->phi, s->density, s->can_negate, s->base, multiply,
                  dbl, add, negate, identity, send_to, receive, scalar},
                 .recorder = recorder};
    if (setjmp(self.mistake)) {
        px_set_running_contender(NULL);
        return false;
    }
    px_set_running_contender(recorder->split->name);
    const parexp_element result = recorder->split->split(&self.shown);
    px_set_running_contender(NULL);
    return px_record_step(recorder, (px_given_step){PX_STEP_END, result.id, .y = 1}) > 0;
}
