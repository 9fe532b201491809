/* Charges the operations of groups and adders. Each gets a table of operations of its own, which
 * passes them on. The object stays the same, since an adder looks inside its group. */
#include "arith/group/adder.h"
#include "arith/lanes/adders.h"
#include "arith/recode/comb.h"
#include "bench/simulate/wrap.h"

/* Longer runs of doublings cost no less each, so they all have one cost. */
enum { LONG_RUN = 16 };

typedef struct {
    px_group_ops ops;
    const px_group_ops *real;
    px_subject subject;
    /* What px_residues_field gives, for chains of products. */
    struct charged_field {
        px_field field;
        px_field *real;
        px_subject *subject;
    } field;
} charged_group;

#define LIST(...) __VA_ARGS__

/* Defines an operation that is charged so many units, and passes its arguments on. */
#define GROUP_OP(op, units, parameters, ...)                                                       \
    static void op(px_group *group, LIST parameters) {                                             \
        charged_group *self = (charged_group *)group->ops;                                         \
        PX_CHARGE(px_routine_of(&self->subject, #op), units, self->real->op(group, __VA_ARGS__));  \
    }

GROUP_OP(identity, 1, (mp_ptr r), r)
GROUP_OP(load, 1, (mp_ptr r, mp_srcptr flat), r, flat)
GROUP_OP(store, 1, (mp_ptr flat, mp_srcptr a), flat, a)
GROUP_OP(add, 1, (mp_ptr r, mp_srcptr a, mp_srcptr b), r, a, b)
GROUP_OP(add_prepared, 1, (mp_ptr r, mp_srcptr a, mp_srcptr b), r, a, b)
GROUP_OP(neg, 1, (mp_ptr r, mp_srcptr a), r, a)
GROUP_OP(prepare, count, (mp_ptr elements, size_t count), elements, count)
GROUP_OP(odd_multiples, count, (mp_ptr table, mp_srcptr base, size_t count), table, base, count)
GROUP_OP(leave_table, 1, (mp_ptr sum), sum)
GROUP_OP(ladder, bits, (mp_ptr r, mp_srcptr base, mp_srcptr k, size_t bits), r, base, k, bits)
GROUP_OP(twist, 1, (mp_ptr r, mp_srcptr a), r, a)
GROUP_OP(split, 1, (mp_ptr k0, mp_ptr k1, bool negative[2], mp_srcptr k, size_t k_limbs), k0, k1,
         negative, k, k_limbs)

static void dbl(px_group *group, mp_limb_t *r, const mp_limb_t *a, size_t times) {
    charged_group *self = (charged_group *)group->ops;
    PX_CHARGE_AS(px_with_trait(px_routine_of(&self->subject, "dbl"), PX_CHAINED), times,
                 PX_MIN(times, 2 * LONG_RUN), self->real->dbl(group, r, a, times));
}

#define IF_PRESENT(op) .op = self->real->op ? (op) : NULL

PX_WRAP(px_group *, px_group_create)
(const px_domain *domain, const px_group_config *config, px_error *error) {
    if (px_charging_paused) { /* a part of an adder */
        return PX_REAL(px_group_create)(domain, config, error);
    }
    charged_group *self = px_must_allocate(sizeof *self);
    px_subject_init(&self->subject, domain, "%s, %s%s", config->kernel->name,
                    config->coords ? config->coords : "auto", config->generic ? ", generic" : "");
    px_group *group = PX_CHARGE(px_routine_of(&self->subject, "create"), 1,
                                PX_REAL(px_group_create)(domain, config, error));
    if (!px_own(group, self)) {
        return NULL;
    }
    px_subject_init(&self->subject, domain, "%s, %s%s", config->kernel->name, group->coords,
                    config->generic ? ", generic" : "");
    self->real = group->ops;
    self->ops = (px_group_ops){identity,
                               load,
                               store,
                               dbl,
                               add,
                               self->real->add_prepared == self->real->add ? add : add_prepared,
                               IF_PRESENT(neg),
                               IF_PRESENT(prepare),
                               IF_PRESENT(odd_multiples),
                               IF_PRESENT(leave_table),
                               IF_PRESENT(ladder),
                               IF_PRESENT(twist),
                               IF_PRESENT(split)};
    group->ops = &self->ops;
    return group;
}

/* ---- The field under a group of residues ---- */

#define FIELD_OP(op, units, parameters, ...)                                                       \
    static void op(px_field *field, LIST parameters) {                                             \
        const struct charged_field *self = (struct charged_field *)field;                          \
        PX_CHARGE(px_routine_of(self->subject, #op), units,                                        \
                  self->real->ops->op(self->real, __VA_ARGS__));                                   \
    }

FIELD_OP(encode, 1, (mp_ptr r, mp_srcptr x), r, x)
FIELD_OP(decode, 1, (mp_ptr x, mp_srcptr a), x, a)
FIELD_OP(mul, times, (mp_ptr r, mp_srcptr a, mp_srcptr b, size_t times), r, a, b, times)

PX_WRAP(px_field *, px_residues_field)(px_group *group) {
    static const px_field_ops ops = {encode, decode, mul};
    px_field *real = PX_REAL(px_residues_field)(group);
    if (group->ops->load != load) {
        return real;
    }
    charged_group *self = (charged_group *)group->ops;
    self->field = (struct charged_field){*real, real, &self->subject};
    self->field.field.ops = &ops;
    return &self->field.field;
}

/* ---- A fixed base's table ---- */

/* What the rest of the engine holds in place of a px_comb_table. */
typedef struct {
    px_comb_table *real;
    px_comb comb;
    px_routine *multiply;
} charged_table;

PX_WRAP(px_comb_table *, px_comb_table_create)
(px_group *group, const px_comb *comb, px_poller *poller) {
    charged_table *self = px_must_allocate(sizeof *self);
    *self = (charged_table){PX_REAL(px_comb_table_create)(group, comb, poller), *comb,
                            px_routine_named("%s: %s of %zu x %u teeth x %zu",
                                             ((charged_group *)group->ops)->subject.name,
                                             comb->bgmw ? "BGMW" : "comb", comb->blocks,
                                             comb->teeth, comb->spacing)};
    px_own(self, self->real);
    return px_if_complete(self);
}

PX_WRAP(void, px_comb_table_fill)(px_comb_table *table, size_t block, const mp_limb_t *teeth) {
    PX_REAL(px_comb_table_fill)(((charged_table *)table)->real, block, teeth);
}

/* Charged whole, since its additions wait for entries that are in no near cache. The unit is a
 * block. */
PX_WRAP(void, px_comb_table_multiply)(px_comb_table *table, mp_limb_t *r, const mp_limb_t *k) {
    const charged_table *self = (charged_table *)table;
    const size_t blocks = PX_CHARGE(NULL, 0, px_comb_blocks_used(&self->comb, k, 1));
    PX_CHARGE(px_with_trait(self->multiply, PX_READS_TABLE), blocks,
              PX_REAL(px_comb_table_multiply)(self->real, r, k));
}

/* ---- Adders ---- */

typedef struct {
    px_adder_ops ops;
    const px_adder_ops *real;
    px_subject subject;
} charged_adder;

#define ADDER_CALL(name, op, ...)                                                                  \
    PX_CHARGE(px_routine_of(&((charged_adder *)adder->ops)->subject, name), count,                 \
              ((charged_adder *)adder->ops)->real->op(adder, __VA_ARGS__))

static bool load_rows(px_adder *adder, mp_limb_t *rows, const mp_limb_t *flats, size_t stride,
                      size_t count, bool check) {
    return ADDER_CALL(check ? "check and load" : "load", load, rows, flats, stride, count, check);
}

static void add_rows(px_adder *adder, px_addition *additions, size_t count) {
    ADDER_CALL("add", add, additions, count);
}

static void negate(px_adder *adder, mp_limb_t *const *rows, size_t count) {
    ADDER_CALL("negate", negate, rows, count);
}

static void unload(px_adder *adder, mp_ptr elements, const mp_limb_t *const *rows, size_t count) {
    ADDER_CALL("unload", unload, elements, rows, count);
}

static void twist_rows(px_adder *adder, mp_ptr images, mp_srcptr rows, size_t count) {
    ADDER_CALL("twist", twist, images, rows, count);
}

/* A group's own adder of residues only calls that group, which is charged already. */
PX_WRAP(px_adder *, px_lane_adder_create)
(const px_lanes_kernel *kernel, px_group *group, const px_domain *domain) {
    const bool wanted = kernel || (domain->kind != PX_RESIDUES && group->ops->load == load);
    px_adder *adder =
        PX_CHARGE(px_routine_named("create an adder on %s", kernel ? kernel->name : "a group"), 1,
                  PX_REAL(px_lane_adder_create)(kernel, group, domain));
    charged_adder *self = wanted ? px_own(adder, px_alloc(1, sizeof *self)) : NULL;
    if (self) {
        px_subject_init(&self->subject, domain, "adder on %s",
                        kernel ? kernel->name : ((charged_group *)group->ops)->subject.name);
        self->real = adder->ops;
        self->ops = (px_adder_ops){load_rows, add_rows, IF_PRESENT(negate), unload, twist_rows};
        adder->ops = &self->ops;
    }
    return px_if_complete(adder);
}
