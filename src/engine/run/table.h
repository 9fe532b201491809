/* A fixed base's table on the ranks. Rank 0 calls these, while the others serve its orders. */
#ifndef PX_RUN_TABLE_H
#define PX_RUN_TABLE_H

#include "base/threads/pool.h"
#include "ranks/mesh.h"
#include "ranks/world.h"
#include "run/slice.h"

typedef struct px_base_table px_base_table;

/* One rank's tables. */
typedef struct {
    px_world *world;
    px_team_pool *pool;
    px_base_table *tables; /* a list */
    size_t last_id;
} px_table_runner;

struct px_base_table {
    px_table_runner *runner;
    size_t id; /* the same on every rank */
    px_table_recipe recipe;
    px_domain domain;
    px_team *team; /* the pool's */
    px_mesh *mesh;
    px_slice *slices; /* one, or one per thread */
    px_base_table *next;
    double build_seconds; /* on rank 0 */
};

/* On every rank. The runner must stay in place. */
void px_table_runner_init(px_table_runner *runner, px_world *world, px_team_pool *pool);
void px_table_runner_clear(px_table_runner *runner);

/* Builds the table of a canonical base on every rank that its recipe uses. If the world's px_cancel
 * is cancelled, its entries are arbitrary. */
px_base_table *px_base_table_create(px_table_runner *runner, const px_table_recipe *recipe,
                                    const px_domain *domain, const px_value *base, px_error *error);
void px_base_table_destroy(px_base_table *table); /* takes NULL too */

void px_base_table_run(px_base_table *table, const px_table_call *call);

#endif
