/* The fold kernel on a team. Each member computes a slice of the product's lower half and a slice
 * of its upper half, folds its own high digits with its own rows of the table, and publishes the
 * partial result. Every member then adds up all of them, so a product takes one exchange.
 *
 * Columns lengthen through the lower half as they shorten through the upper, so giving member i
 * the i-th slice of each balances squares and products alike. */
#include "arith/field/serial.h"

#if defined(__x86_64__)
#include <x86intrin.h>

#include "arith/field/x86_64/fold/balance.h"
#include "arith/field/x86_64/fold/frame.h"
#include "arith/field/x86_64/fold/vector.h"
#include "arith/field/x86_64/model.h"
#include "base/cpu.h"
#include "base/limits.h"
#include "base/threads/exchange.h"

enum {
    MIN_SHARE_BITS = 256,   /* beyond two, members are left idle rather than given less */
    MIN_UNEVEN_BITS = 2048, /* two members also get uneven divisions from here */
    PRODUCTS_PER_BALANCE = 8,
    LONGEST_CALL = 64 /* a longer chain is cut, so that it can be balanced on the way */
};

typedef struct {
    px_fold_frame frame;
    px_team *team;
    size_t members;
    px_fold_share *shares[PX_FOLD_DIVISIONS][PX_MAX_THREADS];
    px_fold_balance balance;
    bool adapts;
    size_t unbalanced; /* products since the last look at the balance */
    px_exchange *exchange;
    /* The call in progress. */
    mp_limb_t *r;
    const mp_limb_t *a, *b;
    size_t times;
    /* How long each member's part of a recent product took, on cache lines of its own. */
    struct {
        _Alignas(PX_CACHE_LINE) uint64_t ticks;
        char padding[PX_CACHE_LINE];
    } clocks[2];
} team_field;

static size_t members_for(size_t bits, int threads) {
    return PX_MIN((size_t)threads, PX_MAX(bits / MIN_SHARE_BITS, 2));
}

static size_t edge(size_t length, size_t member, size_t members, size_t division) {
    return members == 2 && member == 1 ? length * px_fold_first_part(division) / PX_FOLD_SIXTEENTHS
                                       : length * member / members;
}

static px_fold_ranges ranges_for(const px_fold_shape *shape, size_t member, size_t members,
                                 size_t division) {
    /* The lower half ends early enough that its two digits of carry are not folded. */
    const size_t middle = (PX_MAX(shape->digits, 3) - 3) / PX_FOLD_LANES;
    const size_t upper = px_fold_product_vectors(shape) - middle;
    return (px_fold_ranges){
        {edge(middle, member, members, division), edge(middle, member + 1, members, division)},
        {middle + edge(upper, member, members, division),
         middle + edge(upper, member + 1, members, division)}};
}

static void run_chain(team_field *self, size_t member) {
    px_fold_share *share = self->shares[self->balance.division][member];
    const size_t spacing = px_exchange_spacing(self->exchange) / sizeof(double);
    const double *factor = px_fold_load(share, self->a, self->b);
    for (size_t left = self->times; left-- > 0;) {
        double *columns = px_exchange_open(self->exchange, member);
        px_claim_lines(columns, self->frame.field.limbs * sizeof *columns);
        /* The last product is timed, since the first may find its table cold. */
        const uint64_t start = left == 0 && self->adapts ? __rdtsc() : 0;
        px_fold_share_multiply(share, columns, factor);
        if (start) {
            self->clocks[member].ticks = __rdtsc() - start + 1;
        }
        px_exchange_publish(self->exchange, member);
        if (left == 0 && member != 0) {
            return; /* only member 0 needs the last result */
        }
        px_fold_share_gather(share, px_exchange_receive(self->exchange, member), self->members,
                             spacing);
    }
    px_fold_store(share, self->r);
}

static void task(void *argument, int member) {
    team_field *self = argument;
    if ((size_t)member < self->members) {
        const unsigned mode = px_round_to_nearest();
        run_chain(self, (size_t)member);
        px_restore_rounding(mode);
    }
}

/* Squares if b is NULL. */
static void mul(px_field *field, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                size_t times) {
    team_field *self = (team_field *)field;
    self->r = r;
    self->b = b;
    for (self->a = a; times > 0; times -= self->times, self->a = r) {
        self->times = PX_MIN(times, LONGEST_CALL);
        px_team_run(self->team, task, self);
        self->unbalanced += self->times;
        if (self->adapts && self->times > 1 && self->unbalanced >= PRODUCTS_PER_BALANCE) {
            self->unbalanced = 0;
            px_fold_rebalance(&self->balance, (double)self->clocks[0].ticks,
                              (double)self->clocks[1].ticks);
        }
    }
}

void px_fold_fix_division(px_field *field, size_t division) {
    team_field *self = (team_field *)field;
    self->adapts = false;
    self->balance.division = self->shares[division][0] ? division : PX_FOLD_EVEN_DIVISION;
}

static void destroy(px_field *field) {
    team_field *self = (team_field *)field;
    for (size_t division = 0; division < PX_FOLD_DIVISIONS; division++) {
        for (size_t member = 0; member < self->members; member++) {
            px_free(self->shares[division][member]);
        }
    }
    px_free(self->exchange);
    px_free(self);
}

static bool equip(team_field *self, const mpz_t modulus) {
    const px_fold_shape *shape = &self->frame.shape;
    self->exchange =
        px_exchange_create(self->team, self->members, self->frame.field.limbs * sizeof(double));
    self->adapts = self->members == 2 && px_bit_length(modulus) >= MIN_UNEVEN_BITS;
    self->balance = (px_fold_balance){PX_FOLD_EVEN_DIVISION, PX_FOLD_SIXTEENTHS / 2.0};
    bool complete = self->exchange != NULL;
    for (size_t division = 0; division < PX_FOLD_DIVISIONS; division++) {
        const bool wanted = self->adapts || division == PX_FOLD_EVEN_DIVISION;
        for (size_t member = 0; wanted && complete && member < self->members; member++) {
            const px_fold_ranges ranges = ranges_for(shape, member, self->members, division);
            self->shares[division][member] = px_fold_share_create(shape, ranges, modulus);
            complete = self->shares[division][member] != NULL;
        }
    }
    return complete;
}

static px_field *create(const mpz_t modulus, const px_field_config *config, px_error *error) {
    static const px_field_ops ops = {px_fold_encode, px_fold_decode, mul, px_sqr_by_mul, destroy};
    const size_t members = members_for(px_bit_length(modulus), px_team_size(config->team));
    const px_fold_shape shape = px_fold_shape_for(px_bit_length(modulus), members);
    team_field *self = px_fold_frame_create(sizeof *self, &ops, &shape, modulus);
    if (self) {
        self->team = config->team;
        self->members = members;
        if (equip(self, modulus)) {
            return &self->frame.field;
        }
        destroy(&self->frame.field);
    }
    (void)px_no_memory(error);
    return NULL;
}

static px_kernel_model model(size_t bits, int threads, int arity) {
    (void)arity;
    const size_t members = members_for(bits, threads);
    const px_fold_shape shape = px_fold_shape_for(bits, members);
    size_t longest = 0;
    for (size_t member = 0; member < members; member++) {
        const px_fold_ranges ranges = ranges_for(&shape, member, members, PX_FOLD_EVEN_DIVISION);
        const px_fold_range folded = px_fold_folded_digits(&shape, ranges.upper);
        const size_t terms =
            px_column_terms(shape.digits, PX_FOLD_LANES, ranges.lower.from, ranges.lower.to) +
            px_column_terms(shape.digits, PX_FOLD_LANES, ranges.upper.from, ranges.upper.to) +
            (folded.to - folded.from) * shape.table_digits;
        longest = PX_MAX(longest, terms);
    }
    return px_digit_model(bits, longest, shape.width);
}

const px_kernel px_parallel_fold_kernel = {
    .name = "parallel-fold",
    .summary = "fold-fma with its columns and its table shared out; one exchange (x86-64)",
    .kinds = PX_RESIDUES,
    .features = PX_CPU_FMA,
    .max_bits = PX_FOLD_MAX_BITS,
    .auto_min_bits = 2048,
    .auto_max_bits = PX_FOLD_MAX_BITS,
    .outrun = {PX_CPU_IFMA, 0},
    .takes_threads = px_two_or_more,
    .threads = "2 or more",
    .create = create,
    .model = model,
};
#endif
