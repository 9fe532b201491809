/* The fold kernel, on one thread or on a team. Each member computes a slice of the product's lower
 * half and a slice of its upper half, folds its own high digits with its own rows of the table, and
 * publishes the partial result. Every member then adds up all of them, so a product takes one
 * exchange.
 *
 * Columns lengthen through the lower half as they shorten through the upper, so giving member i
 * the i-th slice of each balances squares and products alike. */
#include <string.h>

#include "arith/field/kernels.h"
#include "arith/field/x86_64/fold/share.h"
#include "arith/field/x86_64/fold/vector.h"
#include "arith/field/x86_64/model.h"
#include "base/cpu.h"
#include "base/limits.h"
#include "base/threads/exchange.h"

enum { MIN_SHARE_BITS = 256 }; /* beyond two, members are left idle rather than given less */

typedef struct {
    px_field field; /* its own limbs hold one element, or one thread's columns */
    px_fold_shape shape;
    px_exchange exchange; /* only with a team */
    px_fold_share *shares[PX_MAX_THREADS];
    px_team_call call;
} fold_field;

_Static_assert(sizeof(double) == sizeof(mp_limb_t), "an element keeps one digit in each limb");

static void encode(px_field *field, mp_limb_t *r, const mp_limb_t *x) {
    const unsigned width = ((fold_field *)field)->shape.width;
    px_fold_split((double *)field->own, field->limbs, width, x, field->value_limbs);
    memcpy(r, field->own, field->limbs * sizeof *r);
}

static void decode(px_field *field, mp_limb_t *x, const mp_limb_t *a) {
    const px_fold_shape *shape = &((fold_field *)field)->shape;
    const size_t n = field->value_limbs;
    const double *element = memcpy(field->own, a, field->limbs * sizeof *a);
    mp_limb_t *value = field->scratch;
    int64_t *digits = (int64_t *)value;
    for (size_t i = 0; i < shape->digits; i++) {
        digits[i] = (int64_t)element[i];
    }
    const size_t limbs = px_join_signed(value, digits, shape->digits, shape->width);
    const bool negative = (int64_t)value[limbs - 1] < 0;
    if (negative) {
        mpn_neg(value, value, limbs);
    }
    mpn_tdiv_qr(value + limbs, x, 0, value, limbs, field->modulus, n);
    if (negative && !mpn_zero_p(x, n)) {
        mpn_sub_n(x, field->modulus, x, n);
    }
}

/* Copies the factors into the share, and returns its second one: share->a if b is NULL. */
static const double *load(px_fold_share *share, const mp_limb_t *a, const mp_limb_t *b,
                          size_t limbs) {
    memcpy(share->a, a, limbs * sizeof *a);
    return b ? memcpy(share->b, b, limbs * sizeof *b) : share->a;
}

static void mul_alone(px_field *field, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                      size_t times) {
    px_fold_share *share = ((fold_field *)field)->shares[0];
    double *columns = (double *)field->own;
    PX_DEFAULT_FLOATS();
    const double *factor = load(share, a, b, field->limbs);
    for (; times > 0; times--) {
        px_fold_share_multiply(share, columns, factor);
        px_fold_share_gather(share, columns, 1, 0);
    }
    memcpy(r, share->a, field->limbs * sizeof *r);
}

static size_t members_for(size_t bits, int threads) {
    return PX_MIN((size_t)threads, PX_MAX(bits / MIN_SHARE_BITS, 2));
}

static px_fold_ranges ranges_for(const px_fold_shape *shape, size_t member, size_t members) {
    /* The lower half ends early enough that its two digits of carry are not folded. */
    const size_t middle = (PX_MAX(shape->digits, 3) - 3) / PX_FOLD_LANES;
    const px_range lower = {0, middle},
                   upper = {middle, px_ceil_div(2 * shape->digits, PX_FOLD_LANES)};
    return (px_fold_ranges){px_part_of(lower, member, members), px_part_of(upper, member, members)};
}

static void run_chain(void *argument, int member) {
    fold_field *self = argument;
    const px_exchange *exchange = &self->exchange;
    if (px_exchange_sit_out(exchange, member, self->call.times)) {
        return;
    }
    PX_DEFAULT_FLOATS();
    px_fold_share *share = self->shares[member];
    const double *factor = load(share, self->call.a, self->call.b, self->field.limbs);
    for (size_t left = self->call.times; left-- > 0;) {
        double *columns = px_exchange_message(exchange, member, left);
        px_claim_lines(columns, self->field.limbs * sizeof *columns);
        px_fold_share_multiply(share, columns, factor);
        px_team_arrive(exchange->team, member);
        if (left > 0 || member == 0) { /* only member 0 needs the last result */
            px_fold_share_gather(share, px_exchange_receive(exchange, member, left),
                                 exchange->members, exchange->spacing);
        }
    }
    if (member == 0) {
        memcpy(self->call.r, share->a, self->field.limbs * sizeof *self->call.r);
    }
}

static void mul_on_team(px_field *field, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                        size_t times) {
    fold_field *self = (fold_field *)field;
    self->call = (px_team_call){r, a, b, times};
    px_team_run(self->exchange.team, run_chain, self);
}

static px_field *create(const mpz_t modulus, const px_field_config *config) {
    static const px_field_ops alone = {encode, decode, mul_alone};
    static const px_field_ops on_team = {encode, decode, mul_on_team};
    px_team *team = config->team;
    const size_t bits = px_bit_length(modulus);
    const size_t members = members_for(bits, px_team_size(team));
    const px_fold_shape shape = px_fold_shape_for(bits, members);
    const size_t limbs = PX_FOLD_LANES * shape.vectors;
    fold_field *self = px_field_alloc(sizeof *self, team ? &on_team : &alone, modulus, limbs, limbs,
                                      shape.digits + 16);
    if (!self) {
        return NULL;
    }
    self->shape = shape;
    if (team) {
        self->exchange = px_exchange_make(self, team, members, limbs);
    }
    for (size_t member = 0; member < members; member++) {
        const px_fold_ranges ranges = ranges_for(&shape, member, members);
        self->shares[member] = px_own(self, px_fold_share_create(&shape, ranges, modulus));
    }
    return px_if_complete(self);
}

static px_kernel_model model(size_t bits, int threads, int arity) {
    (void)arity;
    const size_t members = members_for(bits, threads);
    const px_fold_shape shape = px_fold_shape_for(bits, members);
    size_t longest = 0;
    for (size_t member = 0; member < members; member++) {
        const px_fold_ranges ranges = ranges_for(&shape, member, members);
        const px_range folded = px_fold_folded_digits(&shape, ranges.upper);
        const size_t terms =
            px_column_terms(shape.digits, PX_FOLD_LANES, ranges.lower.from, ranges.lower.to) +
            px_column_terms(shape.digits, PX_FOLD_LANES, ranges.upper.from, ranges.upper.to) +
            (folded.to - folded.from) * shape.table_digits;
        longest = PX_MAX(longest, terms);
    }
    return px_digit_model(bits, longest, shape.width);
}

const px_kernel px_fold_kernel = {
    .name = "fold-fma",
    .summary = "exact floating-point digits, reduced by a table of powers (x86-64 AVX2 and FMA)",
    .kinds = PX_RESIDUES,
    .features = PX_CPU_FMA,
    .max_bits = PX_FOLD_MAX_BITS,
    .auto_min_bits = 512,
    .auto_max_bits = 8192,
    .superseded_by = {PX_CPU_IFMA, 0},
    .create = create,
};

const px_kernel px_parallel_fold_kernel = {
    .name = "parallel-fold",
    .summary = "fold-fma with its columns and its table shared out; one exchange (x86-64)",
    .kinds = PX_RESIDUES,
    .features = PX_CPU_FMA,
    .max_bits = PX_FOLD_MAX_BITS,
    .auto_min_bits = 2048,
    .auto_max_bits = PX_FOLD_MAX_BITS,
    .superseded_by = {PX_CPU_IFMA, 0},
    .takes_threads = PX_TWO_OR_MORE,
    .threads = "2 or more",
    .create = create,
    .model = model,
};
