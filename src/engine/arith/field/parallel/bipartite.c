/* Methods that cut each successive product of a reduction into strips: parallel Montgomery, and
 * the bipartite product (Kaihara and Takagi 2008), which reduces from both ends at once. */
#include "arith/field/parallel/partial.h"

/* From here up, a squaring on two threads gets its cross product more cheaply from a square. */
enum { THIRD_SQUARE_LIMBS = 80 };

static const px_term no_term = {.factor = 1};

/* A subteam adds to its shares the reduced `outer`, and `inner`, which needs no reduction and so
 * fills the time that the first exchange takes. */
static void reduce_together(px_map *map, px_subteam subteam, px_side side, px_segment share,
                            px_term outer, px_term inner) {
    const px_segment kept = px_from(share, -1);
    const px_segment piece = px_sum_product(map, subteam, PX_AREA_OUTBOX, outer);
    px_map_arrive(map, subteam);
    px_sum_add(map, subteam, kept, piece, 1);
    px_sum_spread(map, subteam, kept, &inner, 1);
    px_map_await(map, subteam);

    const px_segment excess = px_pool(map, subteam, px_excess(map, side, piece));
    const px_segment quotient = px_open_quotient(map, subteam, PX_AREA_OUTBOX, side, excess);
    px_add_quotient(map, subteam, side, quotient, excess);
    px_map_arrive(map, subteam);
    px_map_await(map, subteam);

    const px_term clearing = px_clearing_term(map, side, px_pool(map, subteam, quotient));
    px_sum_spread(map, subteam, kept, &clearing, 1);
}

void px_draw_montgomery(px_map *map) {
    px_map_begin(map, map->n);
    reduce_together(map, px_everyone(map), PX_LOW_SIDE, px_open_shares(map),
                    (px_term){map->a, map->b, 1}, no_term);
}

void px_draw_bipartite(px_map *map) {
    if (map->squaring && map->threads == 2 && map->n >= THIRD_SQUARE_LIMBS) {
        px_draw_tripartite(map); /* which has the same h */
        return;
    }
    px_map_begin(map, (map->n + 1) / 2);
    const px_segment share = px_open_shares(map);
    const px_segment a0 = px_below(map->a, map->h);
    const px_segment a1 = px_from(map->a, map->h);
    const px_segment b0 = px_below(map->b, 0);
    const px_segment b1 = px_from(map->b, 0);
    const px_term low = {a0, b0, 1};
    const px_term high = {a1, b1, 1};
    /* In a squaring the two cross products are one, which goes to the quicker side or is halved. */
    const bool all_low = map->quick_low_side && map->threads == 2;
    const long middle = a1.weight + (all_low ? a1.length : a1.length / 2);
    const px_term low_cross =
        map->squaring ? (px_term){px_below(a1, middle), b0, 2} : (px_term){a1, b0, 1};
    const px_term high_cross =
        map->squaring ? (px_term){px_from(a1, middle), b0, 2} : (px_term){a0, b1, 1};
    if (map->threads == 4) {
        reduce_together(map, (px_subteam){0, 2}, PX_LOW_SIDE, share, low, low_cross);
        reduce_together(map, (px_subteam){2, 2}, PX_HIGH_SIDE, share, high, high_cross);
        return;
    }
    px_sum_add_term(map, 0, share, low);
    px_sum_add_term(map, 0, share, low_cross);
    px_reduce_low(map, 0, share);

    px_sum_add_term(map, 1, share, high_cross);
    px_reduce_high(map, 1, share, px_sum_product(map, px_solo(1), PX_AREA_PRIVATE, high));
}
