#include "survey/vote.h"

#include "base/rng.h"
#include "survey/pairing.h"

static const int weights[PX_ANSWERERS] = {[PX_BY_ENGINE] = 2, [PX_BY_LIBRARY] = 3};

static int support(const mp_limb_t *answer, const px_ballot *ballots, size_t count, size_t limbs) {
    int total = 0;
    for (size_t i = 0; i < count; i++) {
        for (int by = 0; by < PX_ANSWERERS; by++) {
            total += mpn_cmp(answer, ballots[i].by[by], (mp_size_t)limbs) == 0 ? weights[by] : 0;
        }
    }
    return total;
}

const mp_limb_t *px_vote(const px_ballot *ballots, size_t count, size_t limbs) {
    const mp_limb_t *winner = ballots[0].by[0];
    int most = 0;
    for (size_t i = 0; i < count; i++) {
        for (int by = 0; by < PX_ANSWERERS; by++) {
            const int total = support(ballots[i].by[by], ballots, count, limbs);
            if (total > most) {
                most = total;
                winner = ballots[i].by[by];
            }
        }
    }
    return winner;
}

static void swap(const px_comm *comm, int partner, const void *mine, void *theirs, size_t bytes) {
    if (comm->rank < partner) {
        px_send(comm, partner, mine, bytes);
    }
    px_recv(comm, partner, theirs, bytes);
    if (comm->rank > partner) {
        px_send(comm, partner, mine, bytes);
    }
}

static void count_votes(px_trial *trial, const mp_limb_t *const *cores, size_t count) {
    for (size_t input = 0; input < PX_TRIAL_INPUTS; input++) {
        px_ballot ballots[1 + PX_MAX_WITNESSES];
        for (size_t i = 0; i < count; i++) {
            for (px_answerer by = 0; by < PX_ANSWERERS; by++) {
                ballots[i].by[by] = cores[i] + px_trial_answer(trial, by, input);
            }
        }
        mpn_copyi(trial->agreed + input * trial->limbs, px_vote(ballots, count, trial->limbs),
                  (mp_size_t)trial->limbs);
    }
}

bool px_trial_agree(px_trial *trial, const px_world *world, int *witnesses, px_error *error) {
    const size_t limbs = px_trial_answer_limbs(trial);
    mp_limb_t *heard = px_alloc_limbs(PX_MAX_WITNESSES * limbs);
    if (!px_world_agree(world, heard || px_no_memory(error), error)) {
        px_free(heard);
        return false;
    }
    const mp_limb_t *cores[1 + PX_MAX_WITNESSES] = {trial->answers};
    size_t count = 1;
    const int rounds = PX_MIN(world->size, PX_MAX_WITNESSES);
    for (int round = 0; round < rounds; round++) {
        const int partner = px_partner(world->rank, world->size, round, rounds);
        if (partner != world->rank) {
            mp_limb_t *theirs = heard + (count - 1) * limbs;
            swap(&world->messages, partner, trial->answers, theirs, limbs * sizeof *theirs);
            cores[count++] = theirs;
        }
    }
    count_votes(trial, cores, count);
    px_free(heard);
    *witnesses = (int)count - 1;
    return true;
}

uint64_t px_trial_digest(const px_trial *trial) {
    uint64_t digest = 0;
    for (size_t i = 0; i < PX_TRIAL_INPUTS * trial->limbs; i++) {
        px_rng mixer = {digest ^ trial->agreed[i]};
        digest = px_rng_next(&mixer);
    }
    return digest;
}
