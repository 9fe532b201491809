/* A field that multiplies by carrying out task maps. It holds x as x * B^h mod P, fully reduced. It
 * encodes and decodes on the calling thread, so only a product wakes the team. */
#include <string.h>

#include "arith/field/kernels.h"
#include "arith/field/parallel/map.h"
#include "base/cpu.h"

/* One member's memory. Outboxes alternate between products: a member may be writing its next
 * share while a slower one still reads the last, but the barrier keeps it from going further. */
typedef struct {
    mp_limb_t *areas[2][PX_AREAS];
    mp_limb_t *scratch;
    int member;
    _Alignas(PX_CACHE_LINE) mp_limb_t limbs[];
} workspace;

typedef struct {
    px_field field;
    px_team *team;
    const px_blocks *blocks;
    unsigned shift; /* the normalised modulus is P times 2 to this power */
    px_map maps[2]; /* for products, and for squarings */
    workspace *workspaces[PX_MAX_THREADS];
} runner;

typedef struct {
    _Alignas(PX_CACHE_LINE) const runner *self;
    const px_map *map;
    const mp_limb_t *a, *b;
    size_t times;
} chain;

/* Real loads rather than hints, so that ThreadSanitizer, which cannot look into GMP, sees them. */
static void fetch(const volatile mp_limb_t *limbs, long length) {
    for (long i = 0; i < length; i += PX_LINE_LIMBS) {
        (void)limbs[i];
    }
    (void)limbs[length - 1];
}

static void take_step(const runner *self, const workspace *own, mp_limb_t *const *areas,
                      const px_step *step) {
    mp_limb_t *to = areas[step->to.area] + step->to.at;
    const mp_limb_t *x = areas[step->x.area] + step->x.at;
    const mp_limb_t *y = areas[step->y.area] + step->y.at;
    const long length = step->to.length;
    switch (step->action) {
    case PX_STEP_ZERO:
        memset(to, 0, length * sizeof *to);
        break;
    case PX_STEP_COPY:
        memcpy(to, x, length * sizeof *to);
        break;
    case PX_STEP_ADD:
        mpn_add(to, x, length, y, step->y.length);
        break;
    case PX_STEP_SUB:
        mpn_sub(to, x, length, y, step->y.length);
        break;
    case PX_STEP_MUL:
        self->blocks->mul(to, x, step->x.length, y, step->y.length, own->scratch);
        break;
    case PX_STEP_SQR:
        self->blocks->sqr(to, x, step->x.length, own->scratch);
        break;
    case PX_STEP_MUL_LOW:
        px_short_low(self->blocks, to, x, y, length, own->scratch);
        break;
    case PX_STEP_MUL_HIGH:
        px_short_high(self->blocks, to, x, y, length, own->scratch);
        break;
    case PX_STEP_REDUCE:
        to[length - 1] +=
            self->blocks->reduce(to, x, step->x.length, y, step->y.length, own->scratch);
        break;
    case PX_STEP_FETCH:
        fetch(x, step->x.length);
        break;
    case PX_STEP_ARRIVE:
        px_team_arrive(self->team, own->member);
        break;
    case PX_STEP_AWAIT:
        px_team_await(self->team, own->member, step->x.area - PX_AREA_OUTBOXES);
        break;
    }
}

static void run_list(const runner *self, const workspace *own, mp_limb_t *const *areas,
                     const px_step_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        take_step(self, own, areas, &list->steps[i]);
    }
}

/* x modulo m, which is the normalised modulus over 2^shift; the quotient must be below 2^64. The
 * estimate from the leading limbs is never too large, and is rarely too small. */
static void bring_below(const runner *self, mp_limb_t *x, const mp_limb_t *m, unsigned shift) {
    const long n = self->maps->n;
    const mp_limb_t top = self->field.own[self->maps->normalised.at + n - 1];
    __uint128_t leading = ((__uint128_t)x[n] << GMP_NUMB_BITS | x[n - 1]) << shift;
    if (shift > 0 && n > 1) {
        leading |= x[n - 2] >> (GMP_NUMB_BITS - shift);
    }
    const mp_limb_t quotient = (mp_limb_t)(leading / ((__uint128_t)top + 1));
    if (quotient > 1) {
        x[n] -= mpn_submul_1(x, m, n, quotient);
    }
    while (x[n] != 0 || mpn_cmp(x, m, n) >= 0) {
        x[n] -= mpn_sub_n(x, x, m, n);
    }
}

/* Returns the element, which stays in the member's own memory. */
static const mp_limb_t *run_ending(const runner *self, const px_map *map, const workspace *own,
                                   mp_limb_t *const *areas) {
    run_list(self, own, areas, &map->lists[map->threads]);
    mp_limb_t *x = areas[PX_AREA_RESULT] + map->h;
    /* The exact sum is whole, so rounding up restores what the short products left out. */
    if (x[-1] != 0) {
        mpn_add_1(x, x, map->n + 1, 1);
    }
    if (self->shift > GMP_NUMB_BITS / 2) { /* x[n] < 2^30, so the quotient may need two steps */
        bring_below(self, x, self->field.own + map->normalised.at, 0);
    }
    bring_below(self, x, self->field.own + map->modulus.at, self->shift);
    return x;
}

/* All of a chain but its last ending, which only the caller needs. */
static void run_member(void *argument, int member) {
    const chain job = *(const chain *)argument;
    workspace *own = job.self->workspaces[member];
    const mp_limb_t *a = job.a;
    if (member != 0) {
        fetch(job.a, job.map->n);
        fetch(job.b, job.map->n);
    }
    for (size_t i = 0;; i++) {
        mp_limb_t **areas = own->areas[i % 2];
        areas[PX_AREA_A] = (mp_limb_t *)a;
        areas[PX_AREA_B] = (mp_limb_t *)job.b;
        run_list(job.self, own, areas, &job.map->lists[member]);
        if (i + 1 == job.times) {
            return;
        }
        if (job.self->team) {
            px_team_barrier(job.self->team, member);
            px_claim_lines(own->areas[(i + 1) % 2][PX_AREA_OUTBOX],
                           job.map->lists[member].used[PX_AREA_OUTBOX] * sizeof *a);
        }
        a = run_ending(job.self, job.map, own, areas);
    }
}

static void mul(px_field *field, mp_limb_t *r, const mp_limb_t *a, const mp_limb_t *b,
                size_t times) {
    const runner *self = (runner *)field;
    chain job = {self, &self->maps[!b], a, b ? b : a, times};
    px_team_run(self->team, run_member, &job);
    const workspace *own = self->workspaces[0];
    memcpy(r, run_ending(self, job.map, own, own->areas[(times - 1) % 2]),
           field->limbs * sizeof *r);
}

static void encode(px_field *field, mp_limb_t *r, const mp_limb_t *x) {
    const runner *self = (runner *)field;
    const px_map *map = self->maps;
    const workspace *own = self->workspaces[0];
    mp_limb_t *shifted = own->areas[0][PX_AREA_RESULT];
    memset(shifted, 0, map->h * sizeof *x);
    memcpy(shifted + map->h, x, map->n * sizeof *x);
    mpn_tdiv_qr(own->scratch, r, 0, shifted, map->h + map->n, field->modulus, map->n);
}

/* With a < P and a quotient below B^h, the reduced value is already below P. */
static void decode(px_field *field, mp_limb_t *x, const mp_limb_t *a) {
    const runner *self = (runner *)field;
    const px_map *map = self->maps;
    const workspace *own = self->workspaces[0];
    mp_limb_t *padded = own->areas[0][PX_AREA_RESULT];
    memcpy(padded, a, map->n * sizeof *a);
    memset(padded + map->n, 0, map->h * sizeof *a);
    self->blocks->reduce(padded, field->modulus, map->n, field->own + map->inverse.at, map->h,
                         own->scratch);
    memcpy(x, padded + map->h, map->n * sizeof *x);
}

static void free_maps(void *self) {
    px_map_free(&((runner *)self)->maps[0]);
    px_map_free(&((runner *)self)->maps[1]);
}

static void set_constants(runner *self, const mpz_t modulus) {
    const px_map *map = self->maps;
    mp_limb_t *constants = self->field.own;
    self->shift = (unsigned)(map->n * GMP_NUMB_BITS - px_bit_length(modulus));
    mp_limb_t *normalised = constants + map->normalised.at, *scratch = self->field.scratch;
    px_limbs_from_mpz(constants + map->modulus.at, map->n, modulus);
    mpn_mul_1(normalised, self->field.modulus, map->n, (mp_limb_t)1 << self->shift);
    const size_t power = (2 * map->n - map->h) * GMP_NUMB_BITS;
    const mp_limb_t *quotient = px_power_of_two_mod(scratch, power, normalised, map->n, scratch);
    memcpy(constants + map->reciprocal.at, quotient, map->reciprocal.length * sizeof *quotient);
    px_negated_inverse(constants + map->inverse.at, map->h, modulus);
}

/* Enough of a member's private area or outbox for both maps. */
static long limbs_in(const runner *self, int member, int area) {
    return PX_MAX(self->maps[0].lists[member].used[area], self->maps[1].lists[member].used[area]);
}

static workspace *make_workspace(const runner *self, const px_exchange *outboxes, int member) {
    const px_map *map = self->maps;
    const long working = PX_MAX(limbs_in(self, member, PX_AREA_PRIVATE),
                                limbs_in(self, map->threads, PX_AREA_PRIVATE));
    const size_t limbs = working + map->result.length + px_blocks_scratch(map->n + 1);
    workspace *own = px_alloc(1, sizeof *own + limbs * sizeof(mp_limb_t));
    if (!own) {
        return NULL;
    }
    own->member = member;
    own->scratch = own->limbs + working + map->result.length;
    for (int turn = 0; turn < 2; turn++) {
        mp_limb_t **areas = own->areas[turn];
        areas[PX_AREA_CONSTANTS] = self->field.own;
        areas[PX_AREA_PRIVATE] = own->limbs;
        areas[PX_AREA_RESULT] = own->limbs + working;
        for (int other = 0; other < map->threads; other++) {
            areas[PX_AREA_OUTBOXES + other] = px_exchange_message(outboxes, other, turn);
        }
        areas[PX_AREA_OUTBOX] = areas[PX_AREA_OUTBOXES + member];
    }
    return own;
}

px_field *px_runner_create(px_drawing *draw, const mpz_t modulus, const px_field_config *config) {
    static const px_field_ops ops = {encode, decode, mul};
    const size_t n = mpz_size(modulus);
    const int threads = px_team_size(config->team);
    runner *self =
        px_field_alloc(sizeof *self, &ops, modulus, n, px_map_constant_limbs(n), 3 * n + 1);
    if (!self) {
        return NULL;
    }
    px_on_free(self, free_maps);
    self->team = config->team;
    self->blocks = px_best_blocks();
    for (int squaring = 0; squaring < 2; squaring++) {
        self->maps[squaring] = (px_map){.n = (long)n,
                                        .threads = threads,
                                        .arity = config->arity,
                                        .squaring = squaring,
                                        .quick_low_side = self->blocks != &px_portable_blocks};
        draw(&self->maps[squaring]);
    }
    set_constants(self, modulus);
    long longest = 0;
    for (int member = 0; member < threads; member++) {
        longest = PX_MAX(longest, limbs_in(self, member, PX_AREA_OUTBOX));
    }
    const px_exchange outboxes = px_exchange_make(self, self->team, threads, longest);
    const bool ok =
        outboxes.buffers && !self->maps[0].out_of_memory && !self->maps[1].out_of_memory;
    for (int member = 0; member < threads; member++) {
        self->workspaces[member] =
            px_own(self, ok ? make_workspace(self, &outboxes, member) : NULL);
    }
    return px_if_complete(self);
}
