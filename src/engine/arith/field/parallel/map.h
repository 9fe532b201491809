/* A task map: the steps that each member of a team takes for one modular product.
 *
 * A map is drawn once, from lengths alone. runner.c carries it out, and px_map_model counts it.
 * With B = 2^64 and a modulus P of n limbs, every map computes a * b / B^h mod P. */
#ifndef PX_MAP_H
#define PX_MAP_H

#include "arith/field/field.h"
#include "base/threads/exchange.h"

/* Where limbs are, as seen by the member that takes a step. */
enum {
    PX_AREA_A,
    PX_AREA_B,
    PX_AREA_CONSTANTS,
    PX_AREA_PRIVATE,
    PX_AREA_RESULT,
    PX_AREA_OUTBOX,   /* its own: the only limbs of a member that the others read */
    PX_AREA_OUTBOXES, /* member 0's, followed by the others' */
    PX_AREAS = PX_AREA_OUTBOXES + PX_MAX_THREADS
};

/* `length` limbs from `at` in an area, standing for their value times B^weight. */
typedef struct {
    int area;
    long at, length, weight;
} px_segment;

static inline long px_top(px_segment segment) {
    return segment.weight + segment.length;
}

/* The limbs of the weights from <= w < to; perhaps none. */
static inline px_segment px_clip(px_segment segment, long from, long to) {
    from = PX_MAX(from, segment.weight);
    to = PX_MIN(to, px_top(segment));
    return (px_segment){segment.area, segment.at + from - segment.weight, PX_MAX(to - from, 0),
                        from};
}

static inline px_segment px_below(px_segment segment, long weight) {
    return px_clip(segment, segment.weight, weight);
}

static inline px_segment px_from(px_segment segment, long weight) {
    return px_clip(segment, weight, px_top(segment));
}

static inline px_segment px_shifted(px_segment segment, long limbs) {
    segment.weight += limbs;
    return segment;
}

static inline bool px_overlap(px_segment x, px_segment y) {
    return x.area == y.area && PX_MAX(x.at, y.at) < PX_MIN(x.at + x.length, y.at + y.length);
}

/* A segment of a writer's own outbox, as the others see it. */
static inline px_segment px_in_outbox(px_segment segment, int writer) {
    segment.area = PX_AREA_OUTBOXES + writer;
    return segment;
}

/* Steps ignore weights. Sums and differences wrap at the length of `to`. */
typedef enum {
    PX_STEP_ZERO, /* to = 0 */
    PX_STEP_COPY, /* to = x */
    PX_STEP_ADD,  /* to = x + y, with x as long as `to` and y no longer */
    PX_STEP_SUB,  /* to = x - y, likewise */
    PX_STEP_MUL,  /* this and the next three are the building blocks of the same names */
    PX_STEP_SQR,
    PX_STEP_MUL_LOW,
    PX_STEP_MUL_HIGH,
    PX_STEP_REDUCE, /* adds the multiple of the modulus x that clears y.length limbs of `to` */
    PX_STEP_FETCH,  /* asks for x's cache lines, all at once */
    PX_STEP_ARRIVE,
    PX_STEP_AWAIT /* waits for the owner of the outbox x */
} px_action;

typedef struct {
    px_action action;
    px_segment to, x, y;
} px_step;

/* One member's steps. */
typedef struct {
    px_step *steps;
    size_t count, capacity;
    long used[PX_AREA_OUTBOXES]; /* limbs reserved in its private area and its outbox */
    double clock;                /* limb products so far, waiting included */
    double arrived_at;           /* the clock at its last arrival */
    int arrivals;
} px_step_list;

/* Consecutive members that work together. */
typedef struct {
    int first, count;
} px_subteam;

typedef struct {
    /* Set before a method draws the map. */
    long n;
    int threads;
    int arity;
    bool squaring;
    bool quick_low_side; /* the blocks reduce from below much faster than from above */
    bool whole_products; /* no short products, which is how the literature counts */

    long h; /* 1 <= h <= n, the same for products and squarings */
    /* The operands, both below P: a has weight 0, b has weight -h. */
    px_segment a, b;
    px_segment modulus;    /* P */
    px_segment normalised; /* P shifted left until it fills n limbs, and a zero limb */
    px_segment inverse;    /* -1/P mod B^h */
    px_segment reciprocal; /* 1 / normalised - B^-n, rounded down to n - h limbs */
    /* Weights -h to n. The ending leaves here a number below 2^30 * B^n which, rounded up at
     * weight 0, is congruent to the product. Only one limb below weight 0 counts. */
    px_segment result;
    px_segment spare; /* private; holds a product until it is added */
    /* List number `threads` is the ending, which runs once all other lists are done. It may reuse
     * private limbs. In a chain every member runs it for itself, so no result is sent back. */
    px_step_list lists[PX_MAX_THREADS + 1];
    bool out_of_memory;
} px_map;

/* A method calls px_map_begin, then emits its steps. */
typedef void px_drawing(px_map *map);

px_drawing px_draw_montgomery; /* 2 or more threads */
px_drawing px_draw_bipartite;  /* 2 or 4 */
px_drawing px_draw_tripartite; /* 2 or 3 */
px_drawing px_draw_karatsuba;  /* 1 to 3 */
/* 2 or more threads. These replace an arity of 0 by the usual one. */
px_drawing px_draw_multipartite_v1, px_draw_multipartite_v2;

void px_map_begin(px_map *map, long h);
void px_map_free(px_map *map);

static inline px_subteam px_everyone(const px_map *map) {
    return (px_subteam){0, map->threads};
}

static inline px_subteam px_solo(int member) {
    return (px_subteam){member, 1};
}

/* The number of limbs that the constants take. */
static inline long px_map_constant_limbs(size_t n) {
    return 3 * (long)n + 1;
}

/* Limbs of the weights from <= w < to in each of a subteam's private areas or outboxes. */
px_segment px_map_reserve(px_map *map, px_subteam subteam, int area, long from, long to);

void px_map_emit(px_map *map, int member, px_step step);

/* Whether the member's last write to these limbs zeroed them all. */
bool px_map_still_zero(const px_map *map, int member, px_segment segment);

/* The halves of a synchronisation within a subteam. All lists but the
 * ending must arrive equally often. */
void px_map_arrive(px_map *map, px_subteam subteam);
void px_map_await(px_map *map, px_subteam subteam);

px_kernel_model px_map_model(const px_map *map);

/* A field that multiplies by carrying out the method's maps, for an odd modulus of at least 3.
 * Without a team, one thread takes every step. NULL if memory is short. */
px_field *px_runner_create(px_drawing *draw, const mpz_t modulus, const px_field_config *config);

#endif
