#include "survey/vote.h"

#include "base/rng.h"
#include "survey/pairing.h"

static const int weights[PX_IMPLEMENTATIONS] = {[PX_BY_ENGINE] = 2, [PX_BY_LIBRARY] = 3};

static int support(const mp_limb_t *answer, const px_ballot *ballots, size_t count, size_t limbs) {
    int total = 0;
    for (size_t i = 0; i < count; i++) {
        for (int by = 0; by < PX_IMPLEMENTATIONS; by++) {
            total += mpn_cmp(answer, ballots[i].by[by], (mp_size_t)limbs) == 0 ? weights[by] : 0;
        }
    }
    return total;
}

const mp_limb_t *px_vote(const px_ballot *ballots, size_t count, size_t limbs) {
    const mp_limb_t *winner = ballots[0].by[0];
    int most = 0;
    for (size_t i = 0; i < count; i++) {
        for (int by = 0; by < PX_IMPLEMENTATIONS; by++) {
            const int total = support(ballots[i].by[by], ballots, count, limbs);
            if (total > most) {
                most = total;
                winner = ballots[i].by[by];
            }
        }
    }
    return winner;
}

static void exchange(const px_comm *comm, int partner, const void *mine, void *theirs,
                     size_t bytes) {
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
            for (px_implementation by = 0; by < PX_IMPLEMENTATIONS; by++) {
                ballots[i].by[by] = cores[i] + px_trial_answer(trial, by, input);
            }
        }
        mpn_copyi(trial->agreed + input * trial->limbs, px_vote(ballots, count, trial->limbs),
                  (mp_size_t)trial->limbs);
    }
}

/* Lists the witnesses of one core among `count`, and returns their number. The relation is mutual,
 * and both sides list each other in the same round, so blocking exchanges cannot deadlock. */
static int find_witnesses(int witnesses[PX_MAX_WITNESSES], int index, int count) {
    const int rounds = PX_MIN(count, PX_MAX_WITNESSES);
    int found = 0;
    for (int round = 0; round < rounds; round++) {
        const int partner = px_partner(index, count, round, rounds);
        if (partner != index) {
            witnesses[found++] = partner;
        }
    }
    return found;
}

bool px_vote_among_ranks(px_core *core, const px_world *world, px_error *error) {
    int witnesses[PX_MAX_WITNESSES];
    const int count = find_witnesses(witnesses, world->rank, world->size);
    core->report.witnesses = count;
    for (px_trial *trial = core->trials; trial < core->trials + PX_TRIALS; trial++) {
        const size_t limbs = px_trial_answer_limbs(trial);
        mp_limb_t *received = px_alloc_limbs(PX_MAX_WITNESSES * limbs);
        if (!px_world_agree(world, received || px_no_memory(error), error)) {
            px_free(received);
            return false;
        }
        const mp_limb_t *answers[1 + PX_MAX_WITNESSES] = {trial->answers};
        for (int i = 0; i < count; i++) {
            mp_limb_t *theirs = received + i * limbs;
            exchange(&world->messages, witnesses[i], trial->answers, theirs,
                     limbs * sizeof *theirs);
            answers[1 + i] = theirs;
        }
        count_votes(trial, answers, 1 + (size_t)count);
        px_free(received);
    }
    return true;
}

void px_vote_among_threads(px_core *cores, int count) {
    for (int index = 0; index < count; index++) {
        px_core *core = &cores[index];
        int witnesses[PX_MAX_WITNESSES];
        const int found = find_witnesses(witnesses, index, count);
        core->report.witnesses = found;
        for (size_t which = 0; which < PX_TRIALS; which++) {
            const mp_limb_t *answers[1 + PX_MAX_WITNESSES] = {core->trials[which].answers};
            for (int i = 0; i < found; i++) {
                answers[1 + i] = cores[witnesses[i]].trials[which].answers;
            }
            count_votes(&core->trials[which], answers, 1 + (size_t)found);
        }
    }
}

uint64_t px_trial_digest(const px_trial *trial) {
    uint64_t digest = 0;
    for (size_t i = 0; i < PX_TRIAL_INPUTS * trial->limbs; i++) {
        px_rng mixer = {digest ^ trial->agreed[i]};
        digest = px_rng_next(&mixer);
    }
    return digest;
}
