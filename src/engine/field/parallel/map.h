/* A task map: the steps that each member of a team takes for one modular product.
 *
 * A map is drawn once, from lengths alone. runner.c carries it out, and px_map_model counts it.
 * With B = 2^64 and a modulus P of n limbs, every map computes a * b / B^h mod P. */
#ifndef PX_MAP_H
#define PX_MAP_H

#include "base/limits.h"
#include "field/field.h"

enum { PX_LINE_LIMBS = PX_CACHE_LINE / sizeof(mp_limb_t) };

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
} px_part;

static inline long px_top(px_part part) {
    return part.weight + part.length;
}

/* The limbs of the weights from <= w < to; perhaps none. */
static inline px_part px_clip(px_part part, long from, long to) {
    from = PX_MAX(from, part.weight);
    to = PX_MIN(to, px_top(part));
    return (px_part){part.area, part.at + from - part.weight, PX_MAX(to - from, 0), from};
}

static inline px_part px_below(px_part part, long weight) {
    return px_clip(part, part.weight, weight);
}

static inline px_part px_from(px_part part, long weight) {
    return px_clip(part, weight, px_top(part));
}

static inline px_part px_shifted(px_part part, long limbs) {
    part.weight += limbs;
    return part;
}

static inline bool px_overlap(px_part x, px_part y) {
    return x.area == y.area && PX_MAX(x.at, y.at) < PX_MIN(x.at + x.length, y.at + y.length);
}

/* A part of a writer's own outbox, as the others see it. */
static inline px_part px_in_outbox(px_part part, int writer) {
    part.area = PX_AREA_OUTBOXES + writer;
    return part;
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
    px_part to, x, y;
} px_step;

/* One member's steps. */
typedef struct {
    px_step *steps;
    size_t count, capacity;
    long private_limbs, outbox_limbs;
    double clock;      /* limb products so far, waiting included */
    double arrived_at; /* the clock at its last arrival */
    int arrivals;
} px_lane;

/* Consecutive lanes that work together. */
typedef struct {
    int first, count;
} px_crew;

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
    px_part a, b;
    px_part modulus;    /* P */
    px_part normalised; /* P shifted left until it fills n limbs, and a zero limb */
    px_part inverse;    /* -1/P mod B^h */
    px_part reciprocal; /* 1 / normalised - B^-n, rounded down to n - h limbs */
    /* Weights -h to n. The ending leaves here a number below 2^30 * B^n which, rounded up at
     * weight 0, is congruent to the product. Only one limb below weight 0 counts. */
    px_part result;
    px_part spare; /* private; holds a product until it is added */
    /* Lane number `threads` is the ending, which runs once all other lanes are done. It may reuse
     * private limbs. In a chain every member runs it for itself, so no result is sent back. */
    px_lane lanes[PX_MAX_THREADS + 1];
    bool out_of_memory;
} px_map;

/* A method calls px_map_begin, then emits its steps. */
typedef void px_drawing(px_map *map);

void px_map_begin(px_map *map, long h);
void px_map_free(px_map *map);

static inline px_crew px_everyone(const px_map *map) {
    return (px_crew){0, map->threads};
}

static inline px_crew px_solo(int lane) {
    return (px_crew){lane, 1};
}

/* The number of limbs that the constants take. */
static inline long px_map_constant_limbs(const px_map *map) {
    return map->reciprocal.at + map->reciprocal.length;
}

/* Limbs of the weights from <= w < to in each of a crew's private areas or outboxes. */
px_part px_map_reserve(px_map *map, px_crew crew, int area, long from, long to);

void px_map_emit(px_map *map, int lane, px_step step);

/* Whether the lane's last write to these limbs zeroed them all. */
bool px_map_still_zero(const px_map *map, int lane, px_part part);

/* The halves of a synchronisation within a crew; nothing for a crew of one. All lanes but the
 * ending must arrive equally often. */
void px_map_arrive(px_map *map, px_crew crew);
void px_map_await(px_map *map, px_crew crew);

px_kernel_model px_map_model(const px_map *map);

#endif
