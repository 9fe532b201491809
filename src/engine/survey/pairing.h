/* Rounds in which everyone has at most one partner, so that blocking messages cannot deadlock. */
#ifndef PX_PAIRING_H
#define PX_PAIRING_H

#include <stdint.h>

/* The partner of `index` among `count`, or `index` itself if it sits this round out. The relation
 * is mutual. Over `rounds` <= count rounds, an index sits out at most once, and its partners are
 * distinct and evenly spread. With rounds = count, every pair meets. */
static inline int px_partner(int index, int count, int round, int rounds) {
    const int sum = (int)((int64_t)round * count / rounds);
    return (sum - index + count) % count;
}

#endif
