/* Methods that rest on Karatsuba's three half-length products: p0 = a0 * b0, p1 = a1 * b1 and
 * (a0 + a1) * (b0 + b1), from which the other two are taken to leave the cross products. */
#include "arith/field/parallel/partial.h"

static long half_of(const px_map *map) {
    return (map->n + 1) / 2;
}

static px_term low_term(const px_map *map) {
    const long half = half_of(map);
    return (px_term){px_below(map->a, half), px_below(map->b, map->b.weight + half), 1};
}

static px_term high_term(const px_map *map) {
    const long half = half_of(map);
    return (px_term){px_from(map->a, half), px_from(map->b, map->b.weight + half), 1};
}

static px_segment sum_of_halves(px_map *map, px_subteam subteam, px_segment operand) {
    const long half = half_of(map);
    const px_segment x = px_shifted(operand, -operand.weight);
    const px_segment sum = px_sum_open(map, subteam, PX_AREA_PRIVATE, 0, half + 1);
    px_sum_add(map, subteam, sum, px_below(x, half), 1);
    px_sum_add(map, subteam, sum, px_shifted(px_from(x, half), -half), 1);
    return sum;
}

/* The third product, at the weight of the cross products. Each of the members forms its factors. */
static px_term middle_term(px_map *map, px_subteam subteam) {
    const px_segment x = sum_of_halves(map, subteam, map->a);
    const px_segment y = map->squaring ? x : sum_of_halves(map, subteam, map->b);
    return (px_term){x, px_shifted(y, half_of(map) - map->h), 1};
}

/* On three threads the third product has one to itself. Two threads each take half of it. */
static px_subteam middle_subteam(const px_map *map) {
    return map->threads == 3 ? px_solo(1) : px_everyone(map);
}

/* Sakiyama et al. 2011: each outer product is reduced by the thread that made it. */
void px_draw_tripartite(px_map *map) {
    px_map_begin(map, half_of(map));
    const px_segment share = px_open_shares(map);

    const px_segment p0 = px_sum_product(map, px_solo(0), PX_AREA_PRIVATE, low_term(map));
    px_sum_add(map, px_solo(0), share, p0, 1);
    px_reduce_low(map, 0, share);
    px_sum_add(map, px_solo(0), share, px_shifted(p0, map->h), -1);

    const px_term middle = middle_term(map, middle_subteam(map));
    px_sum_spread(map, middle_subteam(map), share, &middle, 1);

    const px_subteam last = px_solo(map->threads - 1);
    const px_segment p1 = px_sum_product(map, last, PX_AREA_PRIVATE, high_term(map));
    px_reduce_high(map, last.first, share, p1);
    px_sum_add(map, last, share, px_shifted(p1, -map->h), -1);
}

/* Only the product is shared out; the ending reduces it. */
void px_draw_karatsuba(px_map *map) {
    px_map_begin(map, map->n);
    const int last = map->threads - 1;
    const px_segment p0 =
        px_in_outbox(px_sum_product(map, px_solo(0), PX_AREA_OUTBOX, low_term(map)), 0);
    const px_segment p1 =
        px_in_outbox(px_sum_product(map, px_solo(last), PX_AREA_OUTBOX, high_term(map)), last);
    const px_subteam subteam = middle_subteam(map);
    const px_segment piece =
        px_sum_product(map, subteam, PX_AREA_OUTBOX, middle_term(map, subteam));

    const px_subteam ending = px_solo(map->threads);
    px_map_emit(map, ending.first, (px_step){.action = PX_STEP_ZERO, .to = map->result});
    px_sum_add(map, ending, map->result, p0, 1);
    px_sum_add(map, ending, map->result, p1, 1);
    for (int writer = subteam.first; writer < subteam.first + subteam.count; writer++) {
        px_sum_add(map, ending, map->result, px_in_outbox(piece, writer), 1);
    }
    px_sum_add(map, ending, map->result, px_shifted(p0, half_of(map)), -1);
    px_sum_add(map, ending, map->result, px_shifted(p1, -half_of(map)), -1);
    px_reduce_low(map, ending.first, map->result);
}
