#include "base/threads/pool.h"

px_team *px_pool_team(px_team_pool *pool, int size, px_error *error) {
    if (!pool->teams[size]) {
        pool->teams[size] = px_team_create(size, pool->slot * size, error);
        pool->largest = size > pool->largest ? size : pool->largest;
    }
    return pool->teams[size];
}

static void for_each_team(px_team_pool *pool, void (*action)(px_team *team)) {
    for (int size = 2; size <= pool->largest; size++) {
        action(pool->teams[size]);
    }
}

void px_pool_pause(px_team_pool *pool) {
    for_each_team(pool, px_team_pause);
}

void px_pool_rest(px_team_pool *pool) {
    for_each_team(pool, px_team_rest);
}

void px_pool_clear(px_team_pool *pool) {
    for_each_team(pool, px_team_destroy);
}
