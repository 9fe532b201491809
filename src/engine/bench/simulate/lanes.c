/* Charges the vector lanes and their combs. A register costs the same however many lanes are full.
 */
#include "arith/lanes/comb.h"
#include "arith/lanes/equation.h"
#include "bench/simulate/wrap.h"
#include "tune/costs.h"

/* What the rest of the engine holds in place of a px_lanes. */
typedef struct {
    px_lanes *real;
    size_t width;
    size_t last_width[PX_WIDEST_LANES]; /* of the last register, by the requests left for it */
    bool on_curve;                      /* the registers of one call then share their inversions */
    px_subject subject;
} charged_lanes;

PX_WRAP(px_lanes *, px_lanes_create)
(const px_lanes_kernel *kernel, const px_domain *like, px_cancel *cancel, px_error *error) {
    charged_lanes *self = px_must_allocate(sizeof *self);
    *self = (charged_lanes){.width = (size_t)kernel->width, .on_curve = like->kind != PX_RESIDUES};
    for (size_t left = 1; left < self->width; left++) {
        self->last_width[left] = px_lanes_width(kernel, like, left);
    }
    px_subject_init(&self->subject, like, "%s", kernel->name);
    self->real = PX_CHARGE(px_routine_of(&self->subject, "create"), 1,
                           PX_REAL(px_lanes_create)(kernel, like, cancel, error));
    px_own(self, self->real);
    return px_if_complete(self);
}

/* The unit is one bit of the scalars in one register. The class goes by the scalars' length. */
PX_WRAP(uint64_t, px_lanes_run)
(px_lanes *lanes, px_value *const *results, const px_request *const *requests, size_t count) {
    charged_lanes *self = (charged_lanes *)lanes;
    size_t bits = 1;
    bool shared = true; /* one exponent for all allows a sliding window */
    PX_CHARGE(
        NULL, 0, for (size_t i = 0; i < count; i++) {
            bits = PX_MAX(bits, px_bit_length(requests[i]->k));
            shared = shared && mpz_cmp(requests[i]->k, requests[0]->k) == 0;
        });
    const size_t registers = px_ceil_div(count, self->width);
    const char *on_curve = registers > 1 ? "run several registers" : "run one register";
    const size_t last = self->last_width[count % self->width];
    const char *wide = shared ? "run with one exponent" : "run";
    const char *narrow = last == 2 ? "run ending in two lanes" : "run ending in four lanes";
    const char *on_residues = last > 0 && last < self->width ? narrow : wide;
    return PX_CHARGE_AS(px_routine_of(&self->subject, self->on_curve ? on_curve : on_residues),
                        registers * bits, bits,
                        PX_REAL(px_lanes_run)(self->real, results, requests, count));
}

/* The unit is a point that is still to be checked. Few of them are left to the caller, at no cost.
 */
PX_WRAP(void, px_lanes_finish_points)(px_request *requests, px_y_rule *rules, size_t count) {
    px_subject subject;
    size_t waiting = 0;
    PX_CHARGE(
        NULL, 0, for (size_t i = 0; i < count; i++) { waiting += rules[i] != PX_Y_CHECKED; });
    if (waiting > 0) {
        px_subject_init(&subject, requests->domain, "lanes");
        PX_CHARGE_AS(px_routine_of(&subject, "check points"), waiting, waiting,
                     PX_REAL(px_lanes_finish_points)(requests, rules, count));
    }
}

typedef struct {
    px_lane_comb comb;
    px_lane_comb *real;
    size_t width, blocks;
    bool on_curve;
    px_subject subject;
} charged_comb;

static bool fill(px_lane_comb *comb, size_t block, const px_value *teeth) {
    charged_comb *self = (charged_comb *)comb;
    return PX_CHARGE(px_routine_of(&self->subject, "fill"), 1,
                     self->real->fill(self->real, block, teeth));
}

/* The unit is a lane. Fewer requests than lanes share the spare ones, and so count as they are. */
static uint64_t multiply(px_lane_comb *comb, px_value *const *results, const mp_limb_t *scalars,
                         size_t count) {
    charged_comb *self = (charged_comb *)comb;
    const size_t lanes = px_ceil_div(count, self->width) * self->width /
                         px_lanes_per_request(self->width, count, self->blocks);
    return PX_CHARGE_AS(px_with_trait(px_routine_of(&self->subject, "multiply"), PX_READS_TABLE),
                        lanes, self->on_curve ? lanes : PX_MIN(lanes, self->width),
                        self->real->multiply(self->real, results, scalars, count));
}

PX_WRAP(px_lane_comb *, px_lane_comb_create)
(const px_lanes_kernel *kernel, const px_domain *domain, const px_comb *comb, px_poller *poller) {
    charged_comb *self = px_must_allocate(sizeof *self);
    *self = (charged_comb){{fill, multiply},
                           .width = (size_t)kernel->width,
                           .blocks = comb->blocks,
                           .on_curve = domain->kind != PX_RESIDUES};
    px_subject_init(&self->subject, domain, "%s, comb of %zu x %u teeth x %zu", kernel->name,
                    comb->blocks, comb->teeth, comb->spacing);
    self->real = PX_CHARGE(px_routine_of(&self->subject, "create"), 1,
                           PX_REAL(px_lane_comb_create)(kernel, domain, comb, poller));
    px_own(self, self->real);
    return px_if_complete(self);
}
