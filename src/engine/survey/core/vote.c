#include "survey/core/vote.h"

static int support(const px_trial_value *answer, const px_ballot *const *ballots, int count) {
    static const int weights[PX_IMPLEMENTATIONS] = {[PX_BY_ENGINE] = 2, [PX_BY_LIBRARY] = 3};
    int total = 0;
    for (int i = 0; i < count; i++) {
        for (int by = 0; by < PX_IMPLEMENTATIONS; by++) {
            total += memcmp(answer, &ballots[i]->by[by], sizeof *answer) == 0 ? weights[by] : 0;
        }
    }
    return total;
}

const px_trial_value *px_vote(const px_ballot *const *ballots, int count) {
    const px_trial_value *winner = ballots[0]->by;
    int most = 0;
    for (int i = 0; i < count; i++) {
        for (int by = 0; by < PX_IMPLEMENTATIONS; by++) {
            const int total = support(&ballots[i]->by[by], ballots, count);
            if (total > most) {
                most = total;
                winner = &ballots[i]->by[by];
            }
        }
    }
    return winner;
}

/* In each round the indices of two partners have the same sum, modulo the count. */
int px_partners(int *partners, int most, int index, int count) {
    const int rounds = PX_MIN(count, most);
    int found = 0;
    for (int round = 0; round < rounds; round++) {
        const int partner = (round * count / rounds - index + count) % count;
        if (partner != index) {
            partners[found++] = partner;
        }
    }
    return found;
}
