#include "field/parallel/map.h"

#include <stdlib.h>

static px_part after(px_part previous, long length, long weight) {
    return (px_part){previous.area, previous.at + previous.length, length, weight};
}

void px_map_begin(px_map *map, long h) {
    const long n = map->n;
    map->h = h;
    map->a = (px_part){PX_AREA_A, 0, n, 0};
    map->b = (px_part){map->squaring ? PX_AREA_A : PX_AREA_B, 0, n, -h};
    map->modulus = (px_part){PX_AREA_CONSTANTS, 0, n, 0};
    map->normalised = after(map->modulus, n + 1, 0);
    map->inverse = after(map->normalised, h, 0);
    map->reciprocal = after(map->inverse, n - h, h - 2 * n);
    map->result = (px_part){PX_AREA_RESULT, 0, h + n + 1, -h};
    map->spare = px_map_reserve(map, (px_crew){0, map->threads + 1}, PX_AREA_PRIVATE, 0, 2 * n + 2);
}

void px_map_free(px_map *map) {
    for (int lane = 0; lane <= map->threads; lane++) {
        free(map->lanes[lane].steps);
    }
}

static long *used_limbs(px_lane *lane, int area) {
    return area == PX_AREA_PRIVATE ? &lane->private_limbs : &lane->outbox_limbs;
}

/* Parts share no cache line, since a member writes one while others read another. */
px_part px_map_reserve(px_map *map, px_crew crew, int area, long from, long to) {
    px_part part = {area, 0, PX_MAX(to - from, 0), from};
    for (int lane = crew.first; lane < crew.first + crew.count; lane++) {
        part.at = PX_MAX(part.at, *used_limbs(&map->lanes[lane], area));
    }
    for (int lane = crew.first; lane < crew.first + crew.count; lane++) {
        *used_limbs(&map->lanes[lane], area) =
            part.at + (long)px_ceil_div(part.length, PX_LINE_LIMBS) * PX_LINE_LIMBS;
    }
    return part;
}

/* In schoolbook limb products. */
static double cost_of(const px_map *map, const px_step *step) {
    const double x = (double)step->x.length;
    const double y = (double)step->y.length;
    switch (step->action) {
    case PX_STEP_MUL:
        return x * y;
    case PX_STEP_SQR:
    case PX_STEP_MUL_LOW:
    case PX_STEP_MUL_HIGH:
        return x * (x + 1) / 2;
    case PX_STEP_REDUCE:
        return y * (x + (map->whole_products ? y : 1));
    default:
        return 0;
    }
}

void px_map_emit(px_map *map, int lane, px_step step) {
    px_lane *own = &map->lanes[lane];
    own->clock += cost_of(map, &step);
    if (own->count == own->capacity) {
        const size_t capacity = 2 * own->capacity + 16;
        px_step *steps = realloc(own->steps, capacity * sizeof *steps);
        if (!steps) {
            map->out_of_memory = true;
            return;
        }
        own->steps = steps;
        own->capacity = capacity;
    }
    own->steps[own->count++] = step;
}

bool px_map_still_zero(const px_map *map, int lane, px_part part) {
    const px_lane *own = &map->lanes[lane];
    for (size_t i = own->count; i-- > 0;) {
        const px_part to = own->steps[i].to;
        if (px_overlap(to, part)) {
            return own->steps[i].action == PX_STEP_ZERO && to.at <= part.at &&
                   part.at + part.length <= to.at + to.length;
        }
    }
    return false;
}

void px_map_arrive(px_map *map, px_crew crew) {
    for (int lane = crew.first; crew.count > 1 && lane < crew.first + crew.count; lane++) {
        px_map_emit(map, lane, (px_step){.action = PX_STEP_ARRIVE});
        map->lanes[lane].arrived_at = map->lanes[lane].clock;
        map->lanes[lane].arrivals++;
    }
}

void px_map_await(px_map *map, px_crew crew) {
    for (int lane = crew.first; lane < crew.first + crew.count; lane++) {
        for (int other = crew.first; other < crew.first + crew.count; other++) {
            if (other != lane) {
                px_map_emit(map, lane,
                            (px_step){.action = PX_STEP_AWAIT, .x.area = PX_AREA_OUTBOXES + other});
                map->lanes[lane].clock =
                    PX_MAX(map->lanes[lane].clock, map->lanes[other].arrived_at);
            }
        }
    }
}

px_kernel_model px_map_model(const px_map *map) {
    double longest = 0;
    for (int lane = 0; lane < map->threads; lane++) {
        longest = PX_MAX(longest, map->lanes[lane].clock);
    }
    const double n = (double)map->n;
    return (px_kernel_model){.path = longest + map->lanes[map->threads].clock,
                             .serial = map->whole_products ? 3 * n * n : 2 * n * n + n,
                             .synchronisations = map->lanes[0].arrivals + 1,
                             .arity = map->arity};
}
