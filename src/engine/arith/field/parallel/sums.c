#include "arith/field/parallel/sums.h"

/* A triangle with a side up to this saves less than its extra steps cost. */
enum { NEGLIGIBLE_LIMBS = 6 };

px_segment px_sum_open(px_map *map, px_subteam subteam, int area, long from, long to) {
    const px_segment sum = px_map_reserve(map, subteam, area, from, to);
    for (int member = subteam.first; sum.length > 0 && member < subteam.first + subteam.count;
         member++) {
        px_map_emit(map, member, (px_step){.action = PX_STEP_ZERO, .to = sum});
    }
    return sum;
}

static void add_once(px_map *map, int member, px_segment sum, px_segment x, bool negated) {
    const px_segment under_x = px_clip(sum, x.weight, px_top(x));
    if (!negated && px_map_still_zero(map, member, under_x)) {
        px_map_emit(map, member, (px_step){.action = PX_STEP_COPY, .to = under_x, .x = x});
        return;
    }
    const px_segment to = px_from(sum, x.weight);
    px_map_emit(map, member, (px_step){negated ? PX_STEP_SUB : PX_STEP_ADD, to, to, x});
}

void px_sum_add(px_map *map, px_subteam subteam, px_segment sum, px_segment x, int factor) {
    x = px_clip(x, sum.weight, px_top(sum));
    for (int member = subteam.first; x.length > 0 && member < subteam.first + subteam.count;
         member++) {
        add_once(map, member, sum, x, factor < 0);
        if (factor == 2) {
            add_once(map, member, sum, x, false);
        }
    }
}

static bool is_square(px_term term) {
    return term.x.area == term.y.area && term.x.at == term.y.at && term.x.length == term.y.length;
}

/* Adds what one building block makes of the term, writing it in place if nothing is there yet. */
static void add_block(px_map *map, int member, px_segment sum, px_term term, px_action action) {
    const bool is_short = action == PX_STEP_MUL_LOW || action == PX_STEP_MUL_HIGH;
    px_segment product = map->spare;
    product.length = term.x.length + (is_short ? 0 : term.y.length);
    product.weight =
        term.x.weight + term.y.weight + (action == PX_STEP_MUL_HIGH ? term.x.length : 0);
    const px_segment place = px_clip(sum, product.weight, px_top(product));
    const bool in_place =
        term.factor == 1 && place.length == product.length && px_map_still_zero(map, member, place);
    px_map_emit(map, member, (px_step){action, in_place ? place : product, term.x, term.y});
    if (!in_place) {
        px_sum_add(map, px_solo(member), sum, product, term.factor);
    }
}

/* The limbs of x whose products with y can reach the sum. */
static px_segment reaching(px_segment sum, px_segment x, px_segment y) {
    return px_clip(x, sum.weight - px_top(y), px_top(sum) - y.weight);
}

static px_segment lowest(px_segment segment, long limbs) {
    return px_below(segment, segment.weight + limbs);
}

static px_segment highest(px_segment segment, long limbs) {
    return px_from(segment, px_top(segment) - limbs);
}

/* A square corner of the product, cut by an edge of the window, and the two rectangles left. */
static void add_with_corner(px_map *map, int member, px_segment sum, px_term term, long side,
                            px_action action) {
    px_segment (*const near)(px_segment, long) = action == PX_STEP_MUL_HIGH ? lowest : highest;
    px_segment (*const far)(px_segment, long) = action == PX_STEP_MUL_HIGH ? highest : lowest;
    const px_segment x = term.x;
    const px_segment y = term.y;
    px_sum_add_term(map, member, sum, (px_term){far(x, x.length - side), y, term.factor});
    add_block(map, member, sum, (px_term){near(x, side), near(y, side), term.factor}, action);
    px_sum_add_term(map, member, sum,
                    (px_term){near(x, side), far(y, y.length - side), term.factor});
}

static px_term longer_first(px_term term) {
    return term.x.length >= term.y.length ? term : (px_term){term.y, term.x, term.factor};
}

void px_sum_add_term(px_map *map, int member, px_segment sum, px_term term) {
    if (!map->whole_products) {
        term.x = reaching(sum, term.x, term.y);
        term.y = reaching(sum, term.y, term.x);
    }
    term = longer_first(term);
    if (term.y.length == 0 || sum.length == 0) {
        return;
    }
    const long under = PX_MIN(sum.weight - term.x.weight - term.y.weight, term.y.length);
    const long over = PX_MIN(px_top(term.x) + px_top(term.y) - px_top(sum), term.y.length);
    if (is_square(term)) {
        add_block(map, member, sum, term, PX_STEP_SQR);
    } else if (map->whole_products || PX_MAX(under, over) <= NEGLIGIBLE_LIMBS) {
        add_block(map, member, sum, term, PX_STEP_MUL);
    } else {
        add_with_corner(map, member, sum, term, PX_MAX(under, over),
                        under > over ? PX_STEP_MUL_HIGH : PX_STEP_MUL_LOW);
    }
}

/* A row is one limb of x times y, or in a square times itself and the limbs above it. */
static px_segment rows_of(px_term term, long from, long to) {
    return px_clip(term.x, term.x.weight + from, term.x.weight + to);
}

static long row_cost(const px_map *map, px_segment sum, px_term term, long row) {
    if (is_square(term)) {
        return term.x.length - row;
    }
    return (map->whole_products ? term.y : reaching(sum, term.y, rows_of(term, row, row + 1)))
        .length;
}

static void add_strip(px_map *map, int member, px_segment sum, px_term term, long from, long to) {
    const px_segment rows = rows_of(term, from, to);
    if (is_square(term)) {
        const px_segment same = px_shifted(rows, term.y.weight - term.x.weight);
        px_sum_add_term(map, member, sum, (px_term){rows, same, 1});
        px_sum_add_term(map, member, sum, (px_term){rows, px_from(term.y, px_top(same)), 2});
    } else {
        px_sum_add_term(map, member, sum, (px_term){rows, term.y, term.factor});
    }
}

void px_sum_spread(px_map *map, px_subteam subteam, px_segment sum, const px_term *terms,
                   int count) {
    long total = 0;
    for (int i = 0; i < count; i++) {
        const px_term term = longer_first(terms[i]);
        for (long row = 0; row < term.x.length; row++) {
            total += row_cost(map, sum, term, row);
        }
    }
    long done = 0;
    int place = 0;
    for (int i = 0; i < count; i++) {
        const px_term term = longer_first(terms[i]);
        long from = 0;
        for (long row = 0; row < term.x.length; row++) {
            const long cost = row_cost(map, sum, term, row);
            /* A row goes to the member whose share of the work holds the row's middle. */
            const int owner = (int)((2 * done + cost) * subteam.count / (2 * total + 1));
            if (owner != place) {
                add_strip(map, subteam.first + place, sum, term, from, row);
                from = row;
                place = owner;
            }
            done += cost;
        }
        add_strip(map, subteam.first + place, sum, term, from, term.x.length);
    }
}

px_segment px_sum_product(px_map *map, px_subteam subteam, int area, px_term term) {
    const px_segment sum = px_sum_open(map, subteam, area, term.x.weight + term.y.weight,
                                       px_top(term.x) + px_top(term.y));
    px_sum_spread(map, subteam, sum, &term, 1);
    return sum;
}

void px_sum_gather(px_map *map, px_subteam readers, px_segment total, px_subteam writers,
                   px_segment piece) {
    for (int member = readers.first; piece.length > 0 && member < readers.first + readers.count;
         member++) {
        for (int writer = writers.first; writer < writers.first + writers.count; writer++) {
            px_map_emit(map, member,
                        (px_step){.action = PX_STEP_FETCH, .x = px_in_outbox(piece, writer)});
        }
        px_segment so_far = px_in_outbox(piece, writers.first);
        for (int writer = writers.first + 1; writer < writers.first + writers.count; writer++) {
            px_map_emit(map, member,
                        (px_step){PX_STEP_ADD, total, so_far, px_in_outbox(piece, writer)});
            so_far = total;
        }
    }
}
