/* Makes one request's recorded steps fit to run: gives the elements their places, and pairs every
 * send with its receive. */
#include "bench/split/split.h"

enum { MOST_RANKS_NAMED = 8 };

static px_step *step_at(const px_packet *steps) {
    return (px_step *)(steps->bytes + steps->position);
}

/* Going backwards, an element takes a place at its last use and frees it where it is made. So a
 * long chain stays in the cache, and no result shares a place with its own operand. Place 0 is for
 * results that are never used. */
static bool assign_places(px_packet *packet) {
    px_step *steps = step_at(packet);
    const size_t count = (packet->length - packet->position) / sizeof *steps;
    PX_OWNED uint32_t *free_places = px_alloc(count, sizeof *free_places);
    uint32_t free_count = 0;
    uint32_t places = 0;
    for (px_step *step = steps + count - 1; free_places && step > steps; step--) {
        uint32_t *operands[] = {&step->x, &step->y};
        for (size_t i = 0; i < PX_COUNT(operands); i++) {
            px_step *maker = &steps[*operands[i]];
            if (maker->r == 0) {
                maker->r = free_count > 0 ? free_places[--free_count] : ++places;
            }
            *operands[i] = maker->r;
        }
        if (step->r > 0) {
            free_places[free_count++] = step->r;
        }
    }
    return free_places != NULL;
}

/* Moves a rank on to its next message, or else to its end. */
static const px_step *next_message(px_packet *steps) {
    while (step_at(steps)->kind != PX_STEP_SEND && step_at(steps)->kind != PX_STEP_RECEIVE &&
           step_at(steps)->kind != PX_STEP_END) {
        steps->position += sizeof(px_step);
    }
    return step_at(steps);
}

/* Passes the rank's next message, if the other side has come to it too. */
static bool meet(px_script *script, int rank) {
    const px_step *own = next_message(&script->steps[rank]);
    if (own->kind == PX_STEP_END) {
        return false;
    }
    const px_step *other = next_message(&script->steps[own->n]);
    if (other->kind == PX_STEP_END || other->kind == own->kind || other->n != (uint32_t)rank) {
        return false;
    }
    script->steps[rank].position += sizeof(px_step);
    script->steps[own->n].position += sizeof(px_step);
    script->ranks = PX_MAX(script->ranks, PX_MAX(rank, (int)own->n) + 1);
    return true;
}

/* Those that wait for a rank that has ended come first, since the rest may only wait for them. */
static bool none_waits(const px_script *script, int ranks, px_error *error) {
    char text[MOST_RANKS_NAMED * 80] = "";
    int waiting = 0;
    for (int i = 0, used = 0; i < 2 * ranks; i++) {
        const px_step *step = step_at(&script->steps[i % ranks]);
        const bool ended = step_at(&script->steps[step->n])->kind == PX_STEP_END;
        if (step->kind != PX_STEP_END && ended == (i < ranks) && waiting++ < MOST_RANKS_NAMED) {
            used += snprintf(text + used, sizeof text - used, "rank %d waits to %s rank %u%s; ",
                             i % ranks, step->kind == PX_STEP_SEND ? "send to" : "receive from",
                             step->n, ended ? ", which has ended" : "");
        }
    }
    return waiting == 0 ||
           px_fail(error, PX_FAILED,
                   "deadlock with %d waiting: %s%sgive each send a receive, in an order that works "
                   "even if the send waits for it",
                   waiting, text, waiting > MOST_RANKS_NAMED ? "and so on; " : "");
}

/* What ends when every send waits for its receive ends on every transport. */
bool px_script_finish_request(px_script *script, px_error *error) {
    const int ranks = script->recipe->query.ranks;
    script->ranks = PX_MAX(script->ranks, 1);
    for (int rank = 0; rank < ranks; rank++) {
        if (!assign_places(&script->steps[rank])) {
            return px_no_memory(error);
        }
    }
    for (int rank = 0, still = 0; still < ranks; rank = (rank + 1) % ranks, still++) {
        while (meet(script, rank)) {
            still = 0;
        }
    }
    const bool ok = none_waits(script, ranks, error);
    for (int rank = 0; rank < ranks; rank++) {
        script->steps[rank].position = script->steps[rank].length;
    }
    return ok;
}
