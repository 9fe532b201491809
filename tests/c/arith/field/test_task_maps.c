/* The threaded kernels' task maps, read without running them: paths, bounds and ordering. */
#include "arith/field/parallel/map.h"
#include "check.h"

/* Long enough for carry limbs not to count, and a multiple of every team size and arity below. */
enum { LIMBS = 4800 };

static px_kernel_model count(px_drawing *draw, px_map map) {
    map.n = LIMBS;
    draw(&map);
    const px_kernel_model model = px_map_model(&map);
    px_map_free(&map);
    return model;
}

static void assert_path(px_kernel_model model, double expected) {
    assert_float_equal(model.path / LIMBS / LIMBS, expected, 0.002);
}

/* In units of n^2. `whole` is the path with whole products, worked out from the methods'
 * definitions; `product` and `square` have short products, which halve every triangle. */
static const struct {
    px_drawing *draw;
    int threads, arity, synchronisations;
    double whole, product, square;
} methods[] = {
    {px_draw_montgomery, 2, 0, 3, 3.0 / 2, 2.0 / 2, 1.5 / 2},
    {px_draw_montgomery, 5, 0, 3, 3.0 / 5, 2.0 / 5, 1.5 / 5},
    {px_draw_bipartite, 2, 0, 1, 5.0 / 4, 1, 11.0 / 16},
    {px_draw_bipartite, 4, 0, 3, 5.0 / 8, 1.0 / 2, 3.0 / 8},
    {px_draw_tripartite, 3, 0, 1, 1, 3.0 / 4, 5.0 / 8},
    {px_draw_multipartite_v1, 3, 2, 1, 1, 3.0 / 4, 5.0 / 8},
    {px_draw_multipartite_v2, 3, 2, 2, 5.0 / 6, 3.0 / 4, 1.0 / 2},
    {px_draw_multipartite_v1, 4, 4, 1, 13.0 / 16, 10.0 / 16, 17.0 / 32},
    {px_draw_multipartite_v2, 4, 4, 2, 11.0 / 16, 17.0 / 32, 13.0 / 32},
    {px_draw_karatsuba, 2, 0, 1, 3.0 / 8 + 2, 3.0 / 8 + 1, 3.0 / 16 + 1},
    {px_draw_karatsuba, 3, 0, 1, 1.0 / 4 + 2, 1.0 / 4 + 1, 1.0 / 8 + 1},
};

static void paths_match_the_closed_forms(void **state) {
    (void)state;
    for (size_t i = 0; i < PX_COUNT(methods); i++) {
        px_drawing *draw = methods[i].draw;
        const int threads = methods[i].threads;
        const px_kernel_model model = count(draw, (px_map){.threads = threads});
        assert_int_equal(model.synchronisations, methods[i].synchronisations);
        assert_int_equal(model.arity, methods[i].arity);
        assert_path(model, methods[i].product);
        assert_path(count(draw, (px_map){.threads = threads, .squaring = true}), methods[i].square);
        assert_path(count(draw, (px_map){.threads = threads, .whole_products = true}),
                    methods[i].whole);
    }
}

static void no_model_promises_much_more_than_its_threads(void **state) {
    (void)state;
    for (const px_kernel *const *kernel = px_parallel_kernels; *kernel; kernel++) {
        for (int threads = 2; (*kernel)->model && threads <= PX_MAX_THREADS; threads++) {
            if (!((*kernel)->takes_threads & PX_TEAM_OF(threads))) {
                continue;
            }
            const px_kernel_model model = (*kernel)->model(8192, threads, 0);
            assert_true(model.path < model.serial);
            assert_true(model.path * threads > 0.9 * model.serial);
            assert_true((*kernel)->model(1, threads, 0).path >= 1);
        }
    }
}

static long limbs_in(const px_map *map, int member, int area) {
    switch (area) {
    case PX_AREA_A:
    case PX_AREA_B:
        return map->n;
    case PX_AREA_CONSTANTS:
        return px_map_constant_limbs((size_t)map->n);
    case PX_AREA_PRIVATE:
        return map->lists[member].used[PX_AREA_PRIVATE];
    case PX_AREA_RESULT:
        return member == map->threads ? map->result.length : 0;
    default:
        return map->lists[area == PX_AREA_OUTBOX ? member : area - PX_AREA_OUTBOXES]
            .used[PX_AREA_OUTBOX];
    }
}

static void assert_inside(const px_map *map, int member, px_segment segment) {
    assert_true(
        segment.length == 0 ||
        (segment.at >= 0 && segment.at + segment.length <= limbs_in(map, member, segment.area)));
}

/* `awaited` holds, for each member, how many of its arrivals this member has waited for. */
static void assert_settled(const px_map *map, int member, const int *awaited, px_segment read) {
    const int owner = read.area - PX_AREA_OUTBOXES;
    if (owner < 0 || owner == member || member == map->threads) {
        return;
    }
    int arrivals = 0;
    for (size_t i = 0; i < map->lists[owner].count; i++) {
        const px_step *step = &map->lists[owner].steps[i];
        arrivals += step->action == PX_STEP_ARRIVE;
        assert_false(arrivals >= awaited[owner] &&
                     px_overlap(px_in_outbox(step->to, owner), read) &&
                     step->to.area == PX_AREA_OUTBOX);
    }
}

static void assert_sound(const px_map *map, int member) {
    int awaited[PX_MAX_THREADS] = {0};
    int arrivals = 0;
    for (size_t i = 0; i < map->lists[member].count; i++) {
        const px_step *step = &map->lists[member].steps[i];
        arrivals += step->action == PX_STEP_ARRIVE;
        if (step->action == PX_STEP_AWAIT) {
            awaited[step->x.area - PX_AREA_OUTBOXES] = arrivals;
        }
        assert_true(step->to.length == 0 ||
                    (step->to.area >= PX_AREA_PRIVATE && step->to.area <= PX_AREA_OUTBOX));
        assert_inside(map, member, step->to);
        assert_inside(map, member, step->x);
        assert_inside(map, member, step->y);
        assert_settled(map, member, awaited, step->x);
        assert_settled(map, member, awaited, step->y);
    }
    assert_int_equal(arrivals, member == map->threads ? 0 : map->lists[0].arrivals);
}

/* The sanitizers cannot see the accesses that GMP and the tuned blocks make. */
static void steps_stay_in_bounds_and_read_only_what_is_finished(void **state) {
    (void)state;
    for (size_t i = 0; i < PX_COUNT(methods); i++) {
        for (long variant = 0; variant < 600; variant++) {
            const bool any_team = methods[i].arity != 0;
            px_map map = {.n = 1 + variant / 2 % 100,
                          .threads = any_team ? 2 + (int)variant % 7 : methods[i].threads,
                          .arity = any_team ? 2 + (int)variant % (PX_MAX_ARITY - 1) : 0,
                          .squaring = variant % 2};
            methods[i].draw(&map);
            for (int member = 0; member <= map.threads; member++) {
                assert_sound(&map, member);
            }
            px_map_free(&map);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_match_the_closed_forms),
        cmocka_unit_test(no_model_promises_much_more_than_its_threads),
        cmocka_unit_test(steps_stay_in_bounds_and_read_only_what_is_finished),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
