#include "arith/field/parallel/partial.h"

px_segment px_open_shares(px_map *map) {
    const px_segment share =
        px_sum_open(map, px_everyone(map), PX_AREA_OUTBOX, -map->h, map->n + 1);
    px_sum_gather(map, px_solo(map->threads), px_from(map->result, -1), px_everyone(map),
                  px_from(share, -1));
    return share;
}

void px_reduce_low(px_map *map, int member, px_segment sum) {
    px_map_emit(map, member,
                (px_step){PX_STEP_REDUCE, sum, map->modulus, px_below(map->inverse, -sum.weight)});
    px_map_emit(map, member, (px_step){.action = PX_STEP_ZERO, .to = px_below(sum, 0)});
}

void px_reduce_high(px_map *map, int member, px_segment share, px_segment x) {
    const px_subteam solo = px_solo(member);
    const px_segment excess = px_excess(map, PX_HIGH_SIDE, x);
    const px_segment quotient = px_open_quotient(map, solo, PX_AREA_PRIVATE, PX_HIGH_SIDE, excess);
    px_sum_add(map, solo, share, x, 1);
    px_add_quotient(map, solo, PX_HIGH_SIDE, quotient, excess);
    px_sum_add_term(map, member, share, px_clearing_term(map, PX_HIGH_SIDE, quotient));
}

px_segment px_excess(const px_map *map, px_side side, px_segment x) {
    return side == PX_LOW_SIDE ? px_below(x, 0) : px_from(x, map->n);
}

px_segment px_open_quotient(px_map *map, px_subteam subteam, int area, px_side side,
                            px_segment excess) {
    const long from = side == PX_LOW_SIDE ? excess.weight : 0;
    const long to = side == PX_LOW_SIDE ? 0 : px_top(excess) - map->n;
    return px_sum_open(map, subteam, area, from, to);
}

/* Barrett's quotient is never too large, so what remains is never negative. */
void px_add_quotient(px_map *map, px_subteam subteam, px_side side, px_segment quotient,
                     px_segment excess) {
    const px_segment constant = side == PX_LOW_SIDE ? px_below(map->inverse, -excess.weight)
                                                    : px_from(map->reciprocal, -px_top(excess));
    px_sum_spread(map, subteam, quotient, &(px_term){excess, constant, 1}, 1);
    if (side == PX_HIGH_SIDE) {
        px_sum_add(map, px_solo(subteam.first), quotient, px_shifted(excess, -map->n), 1);
    }
}

px_term px_clearing_term(const px_map *map, px_side side, px_segment quotient) {
    return side == PX_LOW_SIDE ? (px_term){quotient, map->modulus, 1}
                               : (px_term){quotient, map->normalised, -1};
}

px_segment px_pool(px_map *map, px_subteam subteam, px_segment piece) {
    const px_segment total =
        px_map_reserve(map, subteam, PX_AREA_PRIVATE, piece.weight, px_top(piece));
    px_sum_gather(map, subteam, total, subteam, piece);
    return total;
}
