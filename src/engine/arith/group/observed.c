#include "arith/group/observed.h"

/* Notes the operations, and returns the group to pass them to. */
static px_group *observe(px_group *group, size_t doublings, size_t additions) {
    px_observed_group *self = (px_observed_group *)group;
    if (self->counts) {
        self->counts->doublings += doublings;
        self->counts->additions += additions;
    } else {
        px_poll_after(&self->poller, doublings + additions);
    }
    return self->inner;
}

/* Once the computation is cancelled, makes r the identity and returns true. */
static bool skipped(px_group *group, mp_limb_t *r) {
    const px_observed_group *self = (px_observed_group *)group;
    const bool cancelled = px_is_cancelled(self->poller.cancel);
    if (cancelled) {
        self->inner->ops->identity(self->inner, r);
    }
    return cancelled;
}

#define PASS_ON(doublings, additions, op, ...)                                                     \
    px_group *inner = observe(group, doublings, additions);                                        \
    inner->ops->op(inner, __VA_ARGS__)

static void identity(px_group *group, mp_limb_t *r) {
    PASS_ON(0, 0, identity, r);
}

static void load(px_group *group, mp_limb_t *r, const mp_limb_t *flat) {
    PASS_ON(0, 0, load, r, flat);
}

static void store(px_group *group, mp_limb_t *flat, const mp_limb_t *a) {
    PASS_ON(0, 0, store, flat, a);
}

static void dbl(px_group *group, mp_limb_t *r, const mp_limb_t *a, size_t times) {
    const size_t longest = ((px_observed_group *)group)->poller.interval;
    for (size_t run = 0; times > 0 && !skipped(group, r); times -= run, a = r) {
        run = PX_MIN(times, longest);
        PASS_ON(run, 0, dbl, r, a, run);
    }
}

static void add(px_group *group, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b) {
    if (!skipped(group, r)) {
        PASS_ON(0, 1, add, r, a, b);
    }
}

static void add_prepared(px_group *group, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b) {
    if (!skipped(group, r)) {
        PASS_ON(0, 1, add_prepared, r, a, b);
    }
}

static void neg(px_group *group, mp_limb_t *r, const mp_limb_t *a) {
    PASS_ON(0, 0, neg, r, a);
}

static void prepare(px_group *group, mp_limb_t *elements, size_t count) {
    PASS_ON(0, 0, prepare, elements, count);
}

static void odd_multiples(px_group *group, mp_limb_t *table, const mp_limb_t *base, size_t count) {
    PASS_ON(1, count - 1, odd_multiples, table, base, count);
}

static void leave_table(px_group *group, mp_limb_t *sum) {
    PASS_ON(0, 0, leave_table, sum);
}

static void ladder(px_group *group, mp_limb_t *r, const mp_limb_t *base, const mp_limb_t *k,
                   size_t bits) {
    if (!skipped(group, r)) {
        PASS_ON(bits, bits, ladder, r, base, k, bits);
    }
}

static void twist(px_group *group, mp_limb_t *r, const mp_limb_t *a) {
    PASS_ON(0, 0, twist, r, a);
}

static void split(px_group *group, mp_limb_t *k0, mp_limb_t *k1, bool negative[2],
                  const mp_limb_t *k, size_t k_limbs) {
    PASS_ON(0, 0, split, k0, k1, negative, k, k_limbs);
}

#define IF_PRESENT(op) .op = inner->ops->op ? (op) : NULL

void px_watch_group(px_observed_group *self, px_group *inner, px_cancel *cancel,
                    size_t poll_every) {
    *self = (px_observed_group){
        .group = *inner, .inner = inner, .poller = {cancel, .interval = poll_every}};
    self->ops = (px_group_ops){.identity = identity,
                               .load = load,
                               .store = store,
                               .dbl = dbl,
                               .add = add,
                               .add_prepared = add_prepared,
                               IF_PRESENT(neg),
                               IF_PRESENT(prepare),
                               IF_PRESENT(odd_multiples),
                               IF_PRESENT(leave_table),
                               IF_PRESENT(ladder),
                               IF_PRESENT(twist),
                               IF_PRESENT(split)};
    self->group.ops = &self->ops;
}

void px_count_group(px_observed_group *self, px_group *inner, px_counts *counts) {
    px_watch_group(self, inner, NULL, SIZE_MAX);
    self->counts = counts;
}
