#include "arith/field/parallel/map.h"

#include <stdlib.h>

static px_segment after(px_segment previous, long length, long weight) {
    return (px_segment){previous.area, previous.at + previous.length, length, weight};
}

void px_map_begin(px_map *map, long h) {
    const long n = map->n;
    map->h = h;
    map->a = (px_segment){PX_AREA_A, 0, n, 0};
    map->b = (px_segment){map->squaring ? PX_AREA_A : PX_AREA_B, 0, n, -h};
    map->modulus = (px_segment){PX_AREA_CONSTANTS, 0, n, 0};
    map->normalised = after(map->modulus, n + 1, 0);
    map->inverse = after(map->normalised, h, 0);
    map->reciprocal = after(map->inverse, n - h, h - 2 * n);
    map->result = (px_segment){PX_AREA_RESULT, 0, h + n + 1, -h};
    map->spare =
        px_map_reserve(map, (px_subteam){0, map->threads + 1}, PX_AREA_PRIVATE, 0, 2 * n + 2);
}

void px_map_free(px_map *map) {
    for (int member = 0; member <= map->threads; member++) {
        free(map->lists[member].steps);
    }
}

/* Parts share no cache line, since a member writes one while others read another. */
px_segment px_map_reserve(px_map *map, px_subteam subteam, int area, long from, long to) {
    px_segment segment = {area, 0, PX_MAX(to - from, 0), from};
    for (int member = subteam.first; member < subteam.first + subteam.count; member++) {
        segment.at = PX_MAX(segment.at, map->lists[member].used[area]);
    }
    for (int member = subteam.first; member < subteam.first + subteam.count; member++) {
        map->lists[member].used[area] =
            segment.at + (long)px_ceil_div(segment.length, PX_LINE_LIMBS) * PX_LINE_LIMBS;
    }
    return segment;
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

void px_map_emit(px_map *map, int member, px_step step) {
    px_step_list *own = &map->lists[member];
    own->clock += cost_of(map, &step);
    if (px_make_room(&own->steps, &own->capacity, own->count + 1, sizeof step, &(px_error){0})) {
        own->steps[own->count++] = step;
    } else {
        map->out_of_memory = true;
    }
}

bool px_map_still_zero(const px_map *map, int member, px_segment segment) {
    const px_step_list *own = &map->lists[member];
    for (size_t i = own->count; i-- > 0;) {
        const px_segment to = own->steps[i].to;
        if (px_overlap(to, segment)) {
            return own->steps[i].action == PX_STEP_ZERO && to.at <= segment.at &&
                   segment.at + segment.length <= to.at + to.length;
        }
    }
    return false;
}

void px_map_arrive(px_map *map, px_subteam subteam) {
    for (int member = subteam.first; member < subteam.first + subteam.count; member++) {
        px_map_emit(map, member, (px_step){.action = PX_STEP_ARRIVE});
        map->lists[member].arrived_at = map->lists[member].clock;
        map->lists[member].arrivals++;
    }
}

void px_map_await(px_map *map, px_subteam subteam) {
    for (int member = subteam.first; member < subteam.first + subteam.count; member++) {
        for (int other = subteam.first; other < subteam.first + subteam.count; other++) {
            if (other != member) {
                px_map_emit(map, member,
                            (px_step){.action = PX_STEP_AWAIT, .x.area = PX_AREA_OUTBOXES + other});
                map->lists[member].clock =
                    PX_MAX(map->lists[member].clock, map->lists[other].arrived_at);
            }
        }
    }
}

px_kernel_model px_map_model(const px_map *map) {
    double longest = 0;
    for (int member = 0; member < map->threads; member++) {
        longest = PX_MAX(longest, map->lists[member].clock);
    }
    const double n = (double)map->n;
    return (px_kernel_model){.path = longest + map->lists[map->threads].clock,
                             .serial = map->whole_products ? 3 * n * n : 2 * n * n + n,
                             .synchronisations = map->lists[0].arrivals + 1,
                             .arity = map->arity};
}
