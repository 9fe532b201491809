#include "field/parallel/sums.h"

/* A triangle with a side up to this saves less than its extra steps cost. */
enum { NEGLIGIBLE_LIMBS = 6 };

px_part px_sum_open(px_map *map, px_crew crew, int area, long from, long to) {
    const px_part sum = px_map_reserve(map, crew, area, from, to);
    for (int lane = crew.first; sum.length > 0 && lane < crew.first + crew.count; lane++) {
        px_map_emit(map, lane, (px_step){.action = PX_STEP_ZERO, .to = sum});
    }
    return sum;
}

static void add_once(px_map *map, int lane, px_part sum, px_part x, bool negated) {
    const px_part under_x = px_clip(sum, x.weight, px_top(x));
    if (!negated && px_map_still_zero(map, lane, under_x)) {
        px_map_emit(map, lane, (px_step){.action = PX_STEP_COPY, .to = under_x, .x = x});
        return;
    }
    const px_part to = px_from(sum, x.weight);
    px_map_emit(map, lane, (px_step){negated ? PX_STEP_SUB : PX_STEP_ADD, to, to, x});
}

void px_sum_add(px_map *map, px_crew crew, px_part sum, px_part x, int factor) {
    x = px_clip(x, sum.weight, px_top(sum));
    for (int lane = crew.first; x.length > 0 && lane < crew.first + crew.count; lane++) {
        add_once(map, lane, sum, x, factor < 0);
        if (factor == 2) {
            add_once(map, lane, sum, x, false);
        }
    }
}

static bool is_square(px_term term) {
    return term.x.area == term.y.area && term.x.at == term.y.at && term.x.length == term.y.length;
}

/* Adds what one building block makes of the term, writing it in place if nothing is there yet. */
static void add_block(px_map *map, int lane, px_part sum, px_term term, px_action action) {
    const bool is_short = action == PX_STEP_MUL_LOW || action == PX_STEP_MUL_HIGH;
    px_part product = map->spare;
    product.length = term.x.length + (is_short ? 0 : term.y.length);
    product.weight =
        term.x.weight + term.y.weight + (action == PX_STEP_MUL_HIGH ? term.x.length : 0);
    const px_part place = px_clip(sum, product.weight, px_top(product));
    const bool in_place =
        term.factor == 1 && place.length == product.length && px_map_still_zero(map, lane, place);
    px_map_emit(map, lane, (px_step){action, in_place ? place : product, term.x, term.y});
    if (!in_place) {
        px_sum_add(map, px_solo(lane), sum, product, term.factor);
    }
}

/* The limbs of x whose products with y can reach the sum. */
static px_part reaching(px_part sum, px_part x, px_part y) {
    return px_clip(x, sum.weight - px_top(y), px_top(sum) - y.weight);
}

static px_part lowest(px_part part, long limbs) {
    return px_below(part, part.weight + limbs);
}

static px_part highest(px_part part, long limbs) {
    return px_from(part, px_top(part) - limbs);
}

/* A square corner of the product, cut by an edge of the window, and the two rectangles left. */
static void add_with_corner(px_map *map, int lane, px_part sum, px_term term, long side,
                            px_action action) {
    px_part (*const near)(px_part, long) = action == PX_STEP_MUL_HIGH ? lowest : highest;
    px_part (*const far)(px_part, long) = action == PX_STEP_MUL_HIGH ? highest : lowest;
    const px_part x = term.x;
    const px_part y = term.y;
    px_sum_add_term(map, lane, sum, (px_term){far(x, x.length - side), y, term.factor});
    add_block(map, lane, sum, (px_term){near(x, side), near(y, side), term.factor}, action);
    px_sum_add_term(map, lane, sum, (px_term){near(x, side), far(y, y.length - side), term.factor});
}

static px_term longer_first(px_term term) {
    return term.x.length >= term.y.length ? term : (px_term){term.y, term.x, term.factor};
}

void px_sum_add_term(px_map *map, int lane, px_part sum, px_term term) {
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
        add_block(map, lane, sum, term, PX_STEP_SQR);
    } else if (map->whole_products || PX_MAX(under, over) <= NEGLIGIBLE_LIMBS) {
        add_block(map, lane, sum, term, PX_STEP_MUL);
    } else {
        add_with_corner(map, lane, sum, term, PX_MAX(under, over),
                        under > over ? PX_STEP_MUL_HIGH : PX_STEP_MUL_LOW);
    }
}

/* A row is one limb of x times y, or in a square times itself and the limbs above it. */
static px_part rows_of(px_term term, long from, long to) {
    return px_clip(term.x, term.x.weight + from, term.x.weight + to);
}

static long row_cost(const px_map *map, px_part sum, px_term term, long row) {
    if (is_square(term)) {
        return term.x.length - row;
    }
    return (map->whole_products ? term.y : reaching(sum, term.y, rows_of(term, row, row + 1)))
        .length;
}

static void add_strip(px_map *map, int lane, px_part sum, px_term term, long from, long to) {
    const px_part rows = rows_of(term, from, to);
    if (is_square(term)) {
        const px_part same = px_shifted(rows, term.y.weight - term.x.weight);
        px_sum_add_term(map, lane, sum, (px_term){rows, same, 1});
        px_sum_add_term(map, lane, sum, (px_term){rows, px_from(term.y, px_top(same)), 2});
    } else {
        px_sum_add_term(map, lane, sum, (px_term){rows, term.y, term.factor});
    }
}

void px_sum_spread(px_map *map, px_crew crew, px_part sum, const px_term *terms, int count) {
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
            const int owner = (int)((2 * done + cost) * crew.count / (2 * total + 1));
            if (owner != place) {
                add_strip(map, crew.first + place, sum, term, from, row);
                from = row;
                place = owner;
            }
            done += cost;
        }
        add_strip(map, crew.first + place, sum, term, from, term.x.length);
    }
}

px_part px_sum_product(px_map *map, px_crew crew, int area, px_term term) {
    const px_part sum = px_sum_open(map, crew, area, term.x.weight + term.y.weight,
                                    px_top(term.x) + px_top(term.y));
    px_sum_spread(map, crew, sum, &term, 1);
    return sum;
}

void px_sum_gather(px_map *map, px_crew readers, px_part total, px_crew writers, px_part piece) {
    for (int lane = readers.first; piece.length > 0 && lane < readers.first + readers.count;
         lane++) {
        for (int writer = writers.first; writer < writers.first + writers.count; writer++) {
            px_map_emit(map, lane,
                        (px_step){.action = PX_STEP_FETCH, .x = px_in_outbox(piece, writer)});
        }
        px_part so_far = px_in_outbox(piece, writers.first);
        if (writers.count == 1) {
            px_map_emit(map, lane, (px_step){.action = PX_STEP_COPY, .to = total, .x = so_far});
        }
        for (int writer = writers.first + 1; writer < writers.first + writers.count; writer++) {
            px_map_emit(map, lane,
                        (px_step){PX_STEP_ADD, total, so_far, px_in_outbox(piece, writer)});
            so_far = total;
        }
    }
}
