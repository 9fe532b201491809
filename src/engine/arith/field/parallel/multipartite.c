/* The k-ary multipartite product (Giorgi, Imbert and Izard 2013). Both operands are cut into k
 * blocks, and the block products of one weight form a diagonal. An outer diagonal reaches outside
 * the weights 0 to n - 1 and stays on one thread. The inner block products even out the loads. */
#include "arith/field/parallel/partial.h"

typedef struct {
    px_term terms[PX_MAX_ARITY];
    int count;
    long weight, top; /* of the terms, without the carry of their sum */
} diagonal;

static px_segment block_of(const px_map *map, px_segment operand, int index) {
    const long limbs = (long)px_ceil_div(map->n, map->arity);
    return px_clip(operand, operand.weight + index * limbs, operand.weight + (index + 1) * limbs);
}

/* Numbered from both ends inwards, which is from the dearest to the cheapest. */
static diagonal diagonal_at(const px_map *map, int place) {
    const int d = place % 2 == 0 ? place / 2 : 2 * map->arity - 2 - place / 2;
    diagonal line = {0};
    for (int i = 0; i <= (map->squaring ? d / 2 : d); i++) {
        const px_term term = {block_of(map, map->a, i), block_of(map, map->b, d - i),
                              map->squaring && 2 * i != d ? 2 : 1};
        if (term.x.length > 0 && term.y.length > 0) {
            const long top = px_top(term.x) + px_top(term.y);
            line.weight = term.x.weight + term.y.weight;
            line.top = line.count > 0 ? PX_MAX(line.top, top) : top;
            line.terms[line.count++] = term;
        }
    }
    return line;
}

/* No diagonal is long enough to reach outside at both ends. */
static bool is_outer(const px_map *map, const diagonal *line) {
    return line->weight < 0 || line->top > map->n;
}

static int least_loaded(const px_map *map) {
    int best = 0;
    for (int member = 1; member < map->threads; member++) {
        best = map->lists[member].clock < map->lists[best].clock ? member : best;
    }
    return best;
}

static void add_diagonal(px_map *map, int member, px_segment sum, const diagonal *line) {
    for (int i = 0; i < line->count; i++) {
        px_sum_add_term(map, member, sum, line->terms[i]);
    }
}

static px_segment value_of(px_map *map, int member, const diagonal *line) {
    const px_segment sum = px_sum_open(map, px_solo(member), PX_AREA_PRIVATE, line->weight,
                                       PX_MIN(line->top + 1, 2 * map->n - map->h));
    add_diagonal(map, member, sum, line);
    return sum;
}

static px_segment begin(px_map *map) {
    if (map->arity == 0) {
        map->arity = map->threads <= 3 ? 2 : PX_MIN(map->threads, PX_MAX_ARITY);
    }
    px_map_begin(map, (map->n + 1) / 2);
    return px_open_shares(map);
}

static void deal_inner_products(px_map *map, px_segment share) {
    for (int place = 0; place < 2 * map->arity - 1; place++) {
        const diagonal line = diagonal_at(map, place);
        for (int i = 0; i < line.count && !is_outer(map, &line); i++) {
            px_sum_add_term(map, least_loaded(map), share, line.terms[i]);
        }
    }
}

/* One phase: each outer diagonal is reduced by itself. */
void px_draw_multipartite_v1(px_map *map) {
    const px_segment share = begin(map);
    for (int place = 0; place < 2 * map->arity - 1; place++) {
        const diagonal line = diagonal_at(map, place);
        const int member = least_loaded(map);
        if (line.weight < 0) {
            add_diagonal(map, member, share, &line);
            px_reduce_low(map, member, px_from(share, line.weight));
        } else if (is_outer(map, &line)) {
            px_reduce_high(map, member, share, value_of(map, member, &line));
        }
    }
    deal_inner_products(map, share);
}

/* Two phases: the diagonals' quotients are pooled, and their product with P is cut into strips. */
void px_draw_multipartite_v2(px_map *map) {
    const px_segment share = px_from(begin(map), -1);
    const px_subteam everyone = px_everyone(map);
    const px_segment quotients[] = {
        [PX_LOW_SIDE] = px_sum_open(map, everyone, PX_AREA_OUTBOX, -map->h, 0),
        [PX_HIGH_SIDE] = px_sum_open(map, everyone, PX_AREA_OUTBOX, 0, map->n - map->h),
    };
    for (int place = 0; place < 2 * map->arity - 1; place++) {
        const diagonal line = diagonal_at(map, place);
        if (is_outer(map, &line)) {
            const px_subteam solo = px_solo(least_loaded(map));
            const px_side side = line.weight < 0 ? PX_LOW_SIDE : PX_HIGH_SIDE;
            const px_segment x = value_of(map, solo.first, &line);
            px_add_quotient(map, solo, side, quotients[side], px_excess(map, side, x));
            px_sum_add(map, solo, share, x, 1);
        }
    }
    /* The inner products feed no quotient, so they fill the time that the exchange takes. */
    px_map_arrive(map, everyone);
    deal_inner_products(map, share);
    px_map_await(map, everyone);

    const px_segment low = px_pool(map, everyone, quotients[PX_LOW_SIDE]);
    const px_segment high = px_pool(map, everyone, quotients[PX_HIGH_SIDE]);
    const px_term clearing[] = {px_clearing_term(map, PX_LOW_SIDE, low),
                                px_clearing_term(map, PX_HIGH_SIDE, high)};
    px_sum_spread(map, everyone, share, clearing, 2);
}
