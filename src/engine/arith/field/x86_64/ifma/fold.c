/* The fold kernel on 52-bit digits, on one thread or on a team. Each member computes a slice of the
 * product's lower columns and a slice of its upper columns, folds the upper with its own rows of
 * the table, and publishes the sum. Every member then adds up all the sums, so a product takes one
 * exchange. */
#include "arith/field/x86_64/ifma/fold.h"
#include "arith/field/x86_64/model.h"

enum {
    MIN_SHARE_BITS = 1024, /* beyond two, members are left idle rather than given less */
    SPILLED_DIGITS = PX_BLOCK_DIGITS + 1
};

static PX_IFMA void mul_alone(px_field *field, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                              size_t times) {
    const px_table_shape *s = &((const px_ifma_fold_field *)field)->shape;
    const px_ifma_share *all = ((const px_ifma_fold_field *)field)->shares;
    for (; times > 0; times--, a = r) {
        px_make_windows(all->windows, a, s->digits);
        const px_product p = px_product_of(b, a, all->windows, s->digits, s->kept / PX_V8_LANES);
        px_ifma_product(&p, all->product, (px_range){0, p.x_blocks}, false);
        px_ifma_fold(s, &all->table, r, all->product, true);
    }
}

/* The lower columns end early enough that all they spill is kept. */
static size_t middle_column(const px_table_shape *shape) {
    return (PX_MAX(shape->kept, PX_BLOCK_DIGITS) - PX_BLOCK_DIGITS) / PX_V8_LANES;
}

static size_t members_for(size_t bits, int threads) {
    return PX_MIN((size_t)threads, PX_MAX(bits / MIN_SHARE_BITS, 2));
}

/* With no memory yet. */
static px_ifma_share share_for(const px_table_shape *shape, size_t member, size_t members) {
    const size_t middle = middle_column(shape);
    const px_range lower = {0, middle};
    const px_range upper = {middle, px_blocks_for(shape->digits)};
    px_ifma_share s = {.lower = px_part_of(lower, member, members),
                       .upper = px_part_of(upper, member, members)};
    s.table =
        px_table_for(shape, PX_MAX(PX_V8_LANES * s.upper.from, shape->kept),
                     PX_MIN(PX_V8_LANES * s.upper.to + SPILLED_DIGITS, shape->product_digits));
    return s;
}

/* r = the members' sums, as an element. */
static PX_IFMA void gather(const px_exchange *exchange, const mp_limb_t *sums, mp_limb_t *r) {
    px_carries carries = px_no_carries();
    const size_t limbs = exchange->limbs, members = exchange->members, spacing = exchange->spacing;
    for (size_t i = 0; i < limbs; i += PX_V8_LANES) {
        px_v8 words = px_v8_load(sums + i);
        for (size_t other = 1; other < members; other++) {
            words = px_v8_add_exact(words, px_v8_load(sums + other * spacing + i));
        }
        px_v8_store(r + i, px_carry_column(&carries, words));
    }
    px_carries_settle(&carries, r, limbs / PX_V8_LANES);
}

static PX_IFMA void run_chain(void *argument, int member) {
    const px_ifma_fold_field *self = argument;
    const px_exchange *exchange = &self->exchange;
    if (px_exchange_sit_out(exchange, member, self->call.times)) {
        return;
    }
    const px_ifma_share *own = &self->shares[member];
    const px_table_shape *shape = &self->shape;
    const mp_limb_t *a = self->call.a;
    for (size_t left = self->call.times; left-- > 0; a = own->element) {
        px_make_windows(own->windows, a, shape->digits);
        const px_product p =
            px_product_of(self->call.b, a, own->windows, shape->digits, own->upper.from);
        if (own->lower.to == own->upper.from) {
            px_ifma_product(&p, own->product, (px_range){own->lower.from, own->upper.to}, true);
        } else {
            px_ifma_product(&p, own->product, own->upper, true);
            px_ifma_product(&p, own->product, own->lower, true);
        }
        px_ifma_fold(shape, &own->table, px_exchange_message(exchange, member, left), own->product,
                     false);
        px_team_arrive(exchange->team, member);
        if (left > 0 || member == 0) { /* only member 0 needs the last result */
            gather(exchange, px_exchange_receive(exchange, member, left),
                   left == 0 ? self->call.r : own->element);
        }
    }
}

static void mul_on_team(px_field *field, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                        size_t times) {
    px_ifma_fold_field *self = (px_ifma_fold_field *)field;
    self->call = (px_team_call){r, a, b, times};
    px_team_run(self->exchange.team, run_chain, self);
}

static px_field *create(const mpz_t modulus, const px_field_config *config) {
    static const px_field_ops alone = {px_ifma_encode, px_ifma_decode, mul_alone};
    static const px_field_ops on_team = {px_ifma_encode, px_ifma_decode, mul_on_team};
    px_team *team = config->team;
    const size_t members = members_for(px_bit_length(modulus), px_team_size(team));
    const px_table_shape shape = px_table_shape_for(px_bit_length(modulus), members);
    const px_field_ops *ops = team ? &on_team : px_ifma_fold_unrolled(&shape, &alone);
    const size_t window_words = px_window_words(shape.digits);
    const size_t product_words = px_table_product_words(&shape);
    const size_t limbs = PX_V8_LANES * px_vectors_for(shape.digits);
    size_t words = members * (window_words + product_words + limbs);
    for (size_t member = 0; member < members; member++) {
        const px_ifma_share s = share_for(&shape, member, members);
        words += px_table_words(&shape, &s.table);
    }
    px_ifma_fold_field *self = px_ifma_field_alloc(sizeof *self + members * sizeof *self->shares,
                                                   ops, modulus, shape.digits, words);
    if (!self) {
        return NULL;
    }
    self->shape = shape;
    mp_limb_t *next = self->field.own;
    for (size_t member = 0; member < members; member++) {
        px_ifma_share *s = &self->shares[member];
        *s = share_for(&shape, member, members);
        s->windows = next;
        s->product = s->windows + window_words;
        s->element = s->product + product_words;
        s->table.words = s->element + limbs;
        next = s->table.words + px_table_words(&shape, &s->table);
        px_table_fill(&shape, &s->table, &self->field);
    }
    if (team) {
        self->exchange = px_exchange_make(self, team, members, limbs);
    }
    return px_if_complete(self);
}

static px_kernel_model model(size_t bits, int threads, int arity) {
    (void)arity;
    const size_t members = members_for(bits, threads);
    const px_table_shape shape = px_table_shape_for(bits, members);
    size_t longest = 0;
    for (size_t member = 0; member < members; member++) {
        const px_ifma_share s = share_for(&shape, member, members);
        const size_t terms = px_column_terms(shape.digits, PX_V8_LANES, s.lower.from, s.lower.to) +
                             px_column_terms(shape.digits, PX_V8_LANES, s.upper.from, s.upper.to) +
                             s.table.rows * shape.stride * px_digits_for(bits);
        longest = PX_MAX(longest, terms);
    }
    return px_digit_model(bits, longest, PX_DIGIT_BITS);
}

const px_kernel px_fold_ifma_kernel = {
    .name = "fold-ifma",
    .summary = "52-bit digits, reduced by a table of powers (x86-64 AVX-512 IFMA)",
    .kinds = PX_RESIDUES,
    .features = PX_IFMA_FEATURES,
    .max_bits = PX_IFMA_MAX_BITS,
    .auto_min_bits = 321,
    .auto_max_bits = 10240,
    .create = create,
};

const px_kernel px_parallel_fold_ifma_kernel = {
    .name = "parallel-fold-ifma",
    .summary = "fold-ifma with its columns and its table shared out; one exchange (x86-64)",
    .kinds = PX_RESIDUES,
    .features = PX_IFMA_FEATURES,
    .max_bits = PX_IFMA_MAX_BITS,
    .auto_min_bits = 5120,
    .auto_max_bits = PX_IFMA_MAX_BITS,
    .takes_threads = PX_TWO_OR_MORE,
    .threads = "2 or more",
    .create = create,
    .model = model,
};
