#include "arith/field/fft/product.h"

#include <math.h>

#include "base/floats.h"

/* Each is twice a prime plus one, so no two digits of any modulus are worth the same, and errors
 * that repeat along a number cannot cancel. */
static const double PRIMES[2] = {67108187, 67107983};

enum { RESULT, QUOTIENT, MULTIPLICAND, MULTIPLIER }; /* the summaries of a post */

typedef struct {
    px_fft_multiplier *self;
    px_fft_method method;
    void *r;
    const void *a, *b;
    size_t times, done;
} chain;

/* One member's view of a chain. The first `sharers` members have rows. */
typedef struct {
    const px_fft_multiplier *self;
    size_t index, sharers;
    px_range rows, blocks;
    bool squares;
    double *digits, *work;
} member;

static void meet(const member *m) {
    if (m->self->team) {
        px_team_barrier(m->self->team, (int)m->index);
    }
}

static px_fft_summary summarise(const px_fft_multiplier *self, px_range rows,
                                const double *digits) {
    px_fft_summary summary = {0};
    if (self->rings[1]) {
        self->ops->residues(self->rings[0], rows, digits, &self->checksum, summary.of);
    } else {
        summary.of[0] = self->ops->norm(self->rings[0], rows, digits);
    }
    return summary;
}

static void post_summary(const member *m, size_t which, const double *digits) {
    m->self->posts[m->index].summaries[which] = summarise(m->self, m->rows, digits);
}

/* The residue that is nearest to zero. */
static double reduced(double x, size_t p) {
    return x - PRIMES[p] * (x * (1 / PRIMES[p]) + PX_FFT_ROUNDER - PX_FFT_ROUNDER);
}

static px_fft_summary read_summary(const member *m, size_t which) {
    px_fft_summary whole = {0};
    for (size_t p = 0; p < 2; p++) {
        for (size_t i = 0; i < m->sharers; i++) {
            whole.of[p] += m->self->posts[i].summaries[which].of[p];
        }
        whole.of[p] = m->self->rings[1] ? reduced(whole.of[p], p) : whole.of[p];
    }
    return whole;
}

static void begin_transform(const member *m, size_t ring, double *spectrum, const double *digits) {
    if (m->index < m->sharers) {
        m->self->ops->forward(m->self->rings[ring], m->rows, spectrum, digits);
    }
}

static void end_transform(const member *m, size_t ring, double *spectrum) {
    m->self->ops->convolve(m->self->rings[ring], m->blocks, spectrum, &(px_fft_factors){0});
}

/* Turns a begun transform into the digits of a product, plus sign * addend and `extra`. */
static void end_product(const member *m, size_t which, double *spectrum, px_fft_factors factors,
                        const double *addend, double sign, double extra) {
    const px_fft_multiplier *self = m->self;
    const px_fft_ring *ring = self->rings[which];
    self->ops->convolve(ring, m->blocks, spectrum, &factors);
    meet(m);
    if (m->index < m->sharers) {
        self->ops->carry(ring, m->rows, spectrum, addend, sign, self->posts[m->index].carries);
    }
    meet(m);
    if (m->index < m->sharers) {
        const px_fft_post *below = &self->posts[(m->index ? m->index : m->sharers) - 1];
        self->ops->settle(ring, m->rows.from, spectrum, below->carries, extra);
    }
}

/* r = x times the number whose spectrum is `by`, plus sign * addend and `extra`. */
static void product(const member *m, size_t ring, double *r, const double *x, const double *by,
                    const double *addend, double sign, double extra) {
    begin_transform(m, ring, r, x);
    meet(m);
    end_product(m, ring, r, (px_fft_factors){.by = by}, addend, sign, extra);
}

/* r = a * b - subtrahend. */
static void multiply_operands(const member *m, size_t ring, double *r, const double *subtrahend) {
    product(m, ring, r, m->digits, m->squares ? r : m->self->multiplier[ring], subtrahend, -1, 0);
}

/* The quotient is estimated from t / R, and from the top digit of t mod R. */
static void barrett(const member *m) {
    const px_fft_multiplier *self = m->self;
    const px_fft_shape *shape = &self->rings[0]->shape;
    double *work = m->work;
    multiply_operands(m, 0, self->low, NULL);
    multiply_operands(m, 1, work, self->low);
    const double top =
        self->low[(shape->width - 1) * shape->pitch + 2 * shape->width * shape->rows - 1];
    product(m, 0, self->spare, work, self->reciprocal[0], NULL, 0, 0);
    product(m, 1, work, work, self->reciprocal[1], self->spare, -1, -rint(top * self->top_share));
    post_summary(m, QUOTIENT, work);
    product(m, 0, work, work, self->modulus[0], self->low, 1, 0);
}

static void montgomery(const member *m) {
    const px_fft_multiplier *self = m->self;
    double *work = m->work, *spare = self->spare;
    multiply_operands(m, 0, work, NULL);
    product(m, 0, work, work, self->inverse, NULL, 0, 0);
    post_summary(m, QUOTIENT, work);
    begin_transform(m, 1, work, work);
    begin_transform(m, 1, spare, m->digits);
    meet(m);
    end_transform(m, 1, spare);
    const px_fft_factors factors = {self->modulus[1], spare,
                                    m->squares ? spare : self->multiplier[1]};
    end_product(m, 1, work, factors, NULL, 0, 0);
}

static bool equation_holds(const member *m, px_fft_method method, px_fft_summary a,
                           px_fft_summary b, px_fft_summary r) {
    const px_fft_summary q = read_summary(m, QUOTIENT);
    bool holds = true;
    for (size_t p = 0; p < 2; p++) {
        const double radix = method == PX_FFT_MONTGOMERY ? m->self->radix_residues.of[p] : -1;
        const double rest = q.of[p] * m->self->modulus_residues.of[p] + r.of[p] * radix;
        holds &= reduced(a.of[p] * b.of[p] + rest, p) == 0;
    }
    return holds;
}

/* Replaces the digits and their summary by the product's, unless that may be wrong. */
static bool multiply_once(member *m, px_fft_method method, px_fft_summary *a, px_fft_summary b) {
    double *r = method == PX_FFT_SPECIAL ? m->digits : m->work;
    if (method != PX_FFT_SPECIAL) {
        (method == PX_FFT_BARRETT ? barrett : montgomery)(m);
    } else if (a->of[0] * b.of[0] <= m->self->rings[0]->safe_norms) {
        multiply_operands(m, 0, r, NULL);
    } else {
        return false;
    }
    post_summary(m, RESULT, r);
    meet(m);
    const px_fft_summary result = read_summary(m, RESULT);
    if (method != PX_FFT_SPECIAL && !equation_holds(m, method, *a, b, result)) {
        return false;
    }
    m->work = m->digits;
    m->digits = r;
    *a = result;
    return true;
}

static void load_operands(const member *m, const chain *c) {
    const px_fft_multiplier *self = m->self;
    const size_t rings = self->rings[1] ? 2 : 1;
    if (c->b) {
        self->ops->unpack(self->rings[0], m->rows, self->multiplier[0], c->b);
        post_summary(m, MULTIPLIER, self->multiplier[0]);
        for (size_t ring = rings; ring-- > 0;) {
            begin_transform(m, ring, self->multiplier[ring], self->multiplier[0]);
        }
    }
    self->ops->unpack(self->rings[0], m->rows, m->digits, c->a);
    post_summary(m, MULTIPLICAND, m->digits);
    meet(m);
    for (size_t ring = 0; c->b && ring < rings; ring++) {
        end_transform(m, ring, self->multiplier[ring]);
    }
}

/* All members read the same summaries, so they stop at the same product. */
static void run_chain(void *argument, int index) {
    chain *c = argument;
    const px_fft_multiplier *self = c->self;
    const px_fft_shape *shape = &self->rings[0]->shape;
    member m = {self, 0, 1, {0, shape->rows}, {0, shape->width}, !c->b, self->digits, self->work};
    if (self->team) {
        const size_t members = (size_t)px_team_size(self->team);
        m.index = (size_t)index;
        m.sharers = PX_MIN(members, shape->rows / shape->settling_rows);
        m.rows = m.index < m.sharers ? px_part_of(m.rows, m.index, m.sharers)
                                     : (px_range){m.rows.to, m.rows.to};
        m.blocks = px_part_of(m.blocks, m.index, members);
    }
    PX_DEFAULT_FLOATS();
    load_operands(&m, c);
    px_fft_summary a = read_summary(&m, MULTIPLICAND);
    const px_fft_summary b = read_summary(&m, c->b ? MULTIPLIER : MULTIPLICAND);
    size_t done = 0;
    while (done < c->times && multiply_once(&m, c->method, &a, c->b ? b : a)) {
        done++;
    }
    if (done > 0) {
        self->ops->pack(self->rings[0], m.rows, c->r, m.digits);
    }
    if (index == 0) {
        c->done = done;
    }
}

size_t px_fft_multiply(px_fft_multiplier *self, px_fft_method method, void *r, const void *a,
                       const void *b, size_t times) {
    chain c = {self, method, r, a, b, times, 0};
    px_team_run(self->team, run_chain, &c);
    return c.done;
}

px_fft_summary px_fft_prepare(px_fft_multiplier *self, size_t ring, double *spectrum,
                              const void *packed, bool negated) {
    const px_fft_shape *shape = &self->rings[0]->shape;
    const member m = {self, .sharers = 1, .rows = {0, shape->rows}, .blocks = {0, shape->width}};
    self->ops->unpack(self->rings[0], m.rows, spectrum, packed);
    for (size_t i = 0; negated && i < shape->width * shape->pitch; i++) {
        spectrum[i] = -spectrum[i];
    }
    const px_fft_summary summary = summarise(self, m.rows, spectrum);
    begin_transform(&m, ring, spectrum, spectrum);
    end_transform(&m, ring, spectrum);
    return (px_fft_summary){{reduced(summary.of[0], 0), reduced(summary.of[1], 1)}};
}

/* The rows, lanes and vectors each step by the whole of the one before. */
static void make_checksum(px_fft_multiplier *self, size_t p) {
    const px_fft_shape *shape = &self->rings[0]->shape;
    px_fft_checksum *checksum = &self->checksum;
    double step = self->rings[0]->rows[0].base, worth = 1;
    checksum->prime[p] = PRIMES[p];
    for (size_t i = 0; i < shape->rows; i++, worth = reduced(worth * step, p)) {
        checksum->rows[i][p] = worth;
    }
    step = worth;
    worth = 1;
    for (size_t i = 0; i < shape->width; i++, worth = reduced(worth * step, p)) {
        checksum->lanes[p][i] = worth;
    }
    step = worth;
    worth = 1;
    for (size_t i = 0; i < 2 * shape->width; i++, worth = reduced(worth * step, p)) {
        checksum->vectors[i][p] = worth;
    }
    self->radix_residues.of[p] = worth + 1;
}

px_fft_multiplier *px_fft_multiplier_create(const px_fft_ops *ops, const px_fft_shape *shape,
                                            bool special, px_team *team) {
    px_fft_multiplier *self = px_alloc(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    self->ops = ops;
    self->team = team;
    self->posts = px_own(self, px_alloc((size_t)px_team_size(team), sizeof *self->posts));
    self->rings[0] = px_own(self, px_fft_ring_create(shape));
    double **arrays[] = {&self->digits,        &self->multiplier[0], &self->multiplier[1],
                         &self->work,          &self->low,           &self->spare,
                         &self->modulus[0],    &self->modulus[1],    &self->reciprocal[0],
                         &self->reciprocal[1], &self->inverse};
    for (size_t i = 0; i < (special ? 2 : PX_COUNT(arrays)); i++) {
        *arrays[i] = px_own(self, px_alloc(shape->width * shape->pitch, sizeof(double)));
    }
    if (!special) {
        px_fft_shape second = *shape;
        second.form.c++;
        self->rings[1] = px_own(self, px_fft_ring_create(&second));
        self->checksum.rows = px_own(self, px_alloc(shape->rows, sizeof *self->checksum.rows));
    }
    self = px_if_complete(self);
    for (size_t i = 0; self && i < 2 && self->rings[i]; i++) {
        self->rings[i]->shared = team;
    }
    for (size_t p = 0; self && !special && p < 2; p++) {
        make_checksum(self, p);
    }
    return self;
}
