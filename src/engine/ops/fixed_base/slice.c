#include "ops/fixed_base/slice.h"

#include <string.h>

#include "base/clock.h"

/* A round gives a copy at most so many requests, whose buffers have at most so many limbs each. */
enum { ROUND_REQUESTS = 512, ROUND_LIMBS = 1 << 15 };
static const double POLL_SECONDS = 1e-4;

static mp_limb_t *sum_at(const px_slice *s, size_t index) {
    return s->sums + index * s->group->limbs;
}

static void store(px_slice *s, px_value *r, const mp_limb_t *element) {
    s->group->ops->store(s->group, s->flat, element);
    px_unflatten(r, s->domain, s->flat);
}

static void load(px_slice *s, mp_limb_t *r, const px_value *value) {
    px_flatten(s->flat, s->domain, value);
    s->group->ops->load(s->group, r, s->flat);
}

static void prepare(px_slice *s, mp_limb_t *elements, size_t count) {
    if (s->group->ops->prepare) {
        s->group->ops->prepare(s->group, elements, count);
    }
}

/* Doubles its way through the slice's bits, and hands each block its teeth. False if the lanes
 * cannot compute a block. */
static bool fill_blocks(px_slice *s) {
    const px_comb *comb = &s->plan->comb;
    const size_t limbs = s->group->limbs;
    const size_t teeth = comb->bgmw ? 1 : comb->teeth;
    const size_t doublings = comb->bgmw ? comb->teeth : comb->spacing;
    mp_limb_t *next = s->spare;
    memcpy(next, s->base, limbs * sizeof *next);
    for (size_t block = 0; block < comb->blocks && !px_poll_after(&s->poller, 1); block++) {
        for (size_t tooth = 0; tooth < teeth; tooth++) {
            px_double_polling(s->group, next, block + tooth > 0 ? doublings : 0, &s->poller);
            memcpy(sum_at(s, tooth), next, limbs * sizeof *next);
        }
        prepare(s, s->sums, comb->bgmw ? 0 : teeth);
        for (size_t tooth = 0; s->lanes && tooth < teeth; tooth++) {
            store(s, &s->values[tooth], sum_at(s, tooth));
        }
        if (!s->lanes) {
            px_comb_table_fill(s->table, block, s->sums);
        } else if (!s->lanes->fill(s->lanes, block, s->values)) {
            return false;
        }
    }
    return true;
}

static bool build_comb(px_slice *s, const px_lanes_kernel *lanes, const px_value *base) {
    load(s, s->base, base);
    px_double_polling(s->group, s->base,
                      (size_t)(s->comm.rank % s->plan->slices) * s->plan->comb.bits, &s->poller);
    prepare(s, s->base, 1);
    if (lanes) {
        s->lanes = px_lane_comb_create(lanes, s->domain, &s->plan->comb, &s->poller);
        if (!s->lanes || fill_blocks(s)) {
            return s->lanes != NULL;
        }
        px_free(s->lanes); /* the group's complete formulas take over */
        s->lanes = NULL;
    }
    s->table = px_comb_table_create(s->group, &s->plan->comb, &s->poller);
    return s->table && fill_blocks(s);
}

void px_slice_build(px_slice *slice, px_executor *executor, int member, const px_value *base) {
    px_table_recipe *recipe = executor->candidate.recipe;
    const px_table_plan *plan = &recipe->plan;
    const px_domain *domain = &executor->domain;
    const px_comm comm = px_executor_comm(executor, member);
    const px_poller poller = {&executor->solver->world->cancel,
                              1 + (size_t)(POLL_SECONDS / plan->costs.add), 0};
    *slice =
        (px_slice){executor, member, plan, px_share_ends(recipe), domain, comm, .poller = poller};
    const px_group_config config = px_method_group(&recipe->arithmetic, NULL);
    if (!(slice->group = px_group_create(domain, &config, &slice->error))) {
        return;
    }
    const size_t scalar_limbs = px_comb_scalar_limbs(&plan->comb);
    const size_t limbs = PX_MAX(slice->group->limbs, px_flat_limbs(domain));
    const size_t most = px_table_ranks(plan) > 1 ? ROUND_REQUESTS : PX_LANES_MAX_REQUESTS;
    const size_t fitting = PX_MIN(most, ROUND_LIMBS / PX_MAX(limbs, scalar_limbs));
    slice->capacity = PX_MAX(1, fitting / plan->costs.width) * plan->costs.width;
    px_group *group = slice->group;
    slice->scalars = px_own(group, px_alloc_limbs(slice->capacity * scalar_limbs));
    slice->sums = px_own(group, px_alloc_limbs(PX_MAX(slice->capacity, PX_MAX_TEETH) * limbs));
    slice->received = px_own(group, px_alloc_limbs(slice->capacity * limbs));
    slice->base = px_own(group, px_alloc_limbs(limbs));
    slice->spare = px_own(group, px_alloc_limbs(limbs));
    slice->flat = px_own(group, px_alloc_limbs(limbs));
    slice->values = px_own(group, px_alloc_values(PX_LANES_MAX_REQUESTS));
    slice->group = px_if_complete(group);
    if (!slice->group || !build_comb(slice, px_lanes_find(recipe->lanes), base)) {
        (void)px_no_memory(&slice->error);
    }
}

void px_slice_clear(px_slice *slice) {
    px_free(slice->lanes);
    px_free(slice->table);
    px_free(slice->group);
}

/* The binary method, for the rare request that the lanes leave out. */
static void multiply_plainly(px_slice *s, px_value *r, const mp_limb_t *k) {
    px_group *group = s->group;
    group->ops->identity(group, s->spare);
    for (size_t at = s->plan->comb.bits; at-- > 0 && !px_poll_after(&s->poller, 1);) {
        group->ops->dbl(group, s->spare, s->spare, 1);
        if (px_bit_at(k, at)) {
            group->ops->add_prepared(group, s->spare, s->spare, s->base);
        }
    }
    store(s, r, s->spare);
}

/* Where result i of a share goes: to the caller on the first processor, or else into room of its
 * own, until the next PX_LANES_MAX_REQUESTS. */
static px_value *result_at(px_slice *s, const px_batch *share, size_t i) {
    return share->results ? &share->results[share->order[i]]
                          : &s->values[i % PX_LANES_MAX_REQUESTS];
}

/* Hands on a result that is complete: the other processors keep it in flat form, to be sent. */
static void keep_result(px_slice *s, const px_batch *share, size_t i) {
    if (!share->results) {
        px_flatten(s->received + i * px_flat_limbs(s->domain), s->domain, result_at(s, share, i));
    }
}

/* With one slice the lanes give the results, and otherwise the partial sums. */
static void multiply_in_lanes(px_slice *s, const px_batch *share) {
    const size_t limbs = px_comb_scalar_limbs(&s->plan->comb);
    px_value *results[PX_LANES_MAX_REQUESTS];
    for (size_t first = 0; first < share->count && !px_poll_after(&s->poller, 0);
         first += PX_COUNT(results)) {
        const size_t count = PX_MIN(share->count - first, PX_COUNT(results));
        const mp_limb_t *scalars = s->scalars + first * limbs;
        for (size_t i = 0; i < count; i++) {
            results[i] = result_at(s, share, first + i);
        }
        const uint64_t left_out = s->lanes->multiply(s->lanes, results, scalars, count);
        for (size_t i = 0; i < count && !px_is_cancelled(s->poller.cancel); i++) {
            if (left_out >> i & 1) {
                multiply_plainly(s, results[i], scalars + i * limbs);
            }
            if (s->plan->slices > 1) {
                load(s, sum_at(s, first + i), results[i]);
            } else {
                keep_result(s, share, first + i);
            }
        }
    }
}

/* Adds the slices' sums in pairs, until the first slice has them all. */
static void combine(px_slice *s, size_t count) {
    px_group *group = s->group;
    const int own = s->comm.rank % s->plan->slices;
    const int span = px_subtree_span(own, s->plan->slices);
    const size_t bytes = count * group->limbs * sizeof(mp_limb_t);
    for (int apart = 1; apart < span && own + apart < s->plan->slices; apart *= 2) {
        px_recv(&s->comm, s->comm.rank + apart, s->received, bytes);
        for (size_t i = 0; i < count && !px_poll_after(&s->poller, 1); i++) {
            group->ops->add(group, sum_at(s, i), sum_at(s, i), s->received + i * group->limbs);
        }
    }
    if (own > 0) {
        px_send(&s->comm, s->comm.rank - span, s->sums, bytes);
    }
}

/* Computes this processor's part of its copy's share, whose scalars it holds. */
static void compute(px_slice *s, const px_batch *share) {
    const double start = s->executor->timed ? px_now() : 0;
    if (s->lanes) {
        multiply_in_lanes(s, share);
    }
    for (size_t i = 0; !s->lanes && i < share->count && !px_poll_after(&s->poller, 0); i++) {
        px_comb_table_multiply(s->table, sum_at(s, i),
                               s->scalars + i * px_comb_scalar_limbs(&s->plan->comb));
    }
    if (s->executor->timed) {
        px_executor_note(s->executor, s->member, px_now() - start,
                         px_table_share_seconds(s->plan, share->count));
    }
    combine(s, share->count);
    if (s->comm.rank % s->plan->slices > 0 || (s->lanes && s->plan->slices == 1) ||
        px_is_cancelled(s->poller.cancel)) {
        return;
    }
    prepare(s, s->sums, share->count > 1 ? share->count : 0);
    for (size_t i = 0; i < share->count && !px_poll_after(&s->poller, 1); i++) {
        store(s, result_at(s, share, i), sum_at(s, i));
        keep_result(s, share, i);
    }
}

/* Puts one slice's bits of each scalar of a share into the room for scalars. */
static void cut_scalars(px_slice *s, const px_batch *share, int slice) {
    const size_t limbs = px_comb_scalar_limbs(&s->plan->comb);
    const size_t bits = s->plan->comb.bits;
    for (size_t i = 0; i < share->count; i++) {
        const mpz_srcptr k = share->tasks[share->order[i]].k;
        const mp_limb_t *words = mpz_limbs_read(k);
        for (size_t at = 0; at < limbs * GMP_NUMB_BITS; at += GMP_NUMB_BITS) {
            const size_t left = bits - PX_MIN(bits, at);
            s->scalars[i * limbs + at / GMP_NUMB_BITS] =
                px_word_at(words, mpz_size(k), (size_t)slice * bits + at) &
                (left < GMP_NUMB_BITS ? ((mp_limb_t)1 << left) - 1 : GMP_NUMB_MAX);
        }
    }
}

/* Where a copy's share of a round starts. Shares are whole registers if that leaves no copy idle.
 */
static size_t share_start(const px_slice *s, size_t count, size_t copies, size_t copy) {
    const size_t width = count >= copies * s->plan->costs.width ? s->plan->costs.width : 1;
    const size_t before = copy > 0 ? s->ends[copy - 1] : 0;
    const size_t all = s->ends[copies - 1];
    return PX_MIN(count, (2 * px_ceil_div(count, width) * before + all - 1) / (2 * all) * width);
}

/* The most requests of which no copy's share exceeds its room. */
static size_t round_size(const px_slice *s, size_t copies) {
    size_t largest = s->ends[0];
    for (size_t copy = 1; copy < copies; copy++) {
        largest = PX_MAX(largest, s->ends[copy] - s->ends[copy - 1]);
    }
    return s->capacity / s->plan->costs.width * s->ends[copies - 1] / largest *
           s->plan->costs.width;
}

static px_batch share_of(const px_slice *s, const px_batch *round, size_t copies, size_t copy) {
    const size_t first = share_start(s, round->count, copies, copy);
    return px_batch_part(round, first, share_start(s, round->count, copies, copy + 1) - first);
}

static size_t scalar_bytes(const px_slice *s, size_t count) {
    return count * px_comb_scalar_limbs(&s->plan->comb) * sizeof(mp_limb_t);
}

static void lead_round(px_slice *s, const px_batch *round, size_t copies) {
    const int slices = s->plan->slices;
    const size_t flat = px_flat_limbs(s->domain);
    px_batch share = {0};
    for (int rank = slices * (int)copies; rank-- > 0;) {
        share = share_of(s, round, copies, (size_t)(rank / slices));
        cut_scalars(s, &share, rank % slices);
        if (rank > 0 && share.count > 0) {
            px_send(&s->comm, rank, s->scalars, scalar_bytes(s, share.count));
        }
    }
    if (share.count > 0) {
        compute(s, &share);
    }
    for (size_t copy = copies; --copy > 0;) {
        share = share_of(s, round, copies, copy);
        if (share.count > 0) {
            px_recv(&s->comm, (int)copy * slices, s->received,
                    share.count * flat * sizeof(mp_limb_t));
        }
        for (size_t i = 0; i < share.count; i++) {
            px_unflatten(result_at(s, &share, i), s->domain, s->received + i * flat);
        }
    }
}

static void follow_round(px_slice *s, size_t requests, size_t copies) {
    const int rank = s->comm.rank;
    const size_t copy = (size_t)(rank / s->plan->slices);
    const size_t count =
        share_start(s, requests, copies, copy + 1) - share_start(s, requests, copies, copy);
    if (count == 0) {
        return;
    }
    px_recv(&s->comm, 0, s->scalars, scalar_bytes(s, count));
    compute(s, &(px_batch){.count = count});
    if (rank % s->plan->slices == 0) {
        px_send(&s->comm, 0, s->received, count * px_flat_limbs(s->domain) * sizeof(mp_limb_t));
    }
}

void px_slice_run(px_slice *slice, const px_batch *call) {
    const size_t copies = px_table_copies(slice->plan, call->count);
    const size_t most = copies > 1 ? round_size(slice, copies) : slice->capacity;
    for (size_t first = 0; first < call->count; first += most) {
        const size_t count = PX_MIN(call->count - first, most);
        if (slice->comm.rank == 0) {
            const px_batch round = px_batch_part(call, first, count);
            lead_round(slice, &round, copies);
        } else {
            follow_round(slice, count, copies);
        }
    }
}
