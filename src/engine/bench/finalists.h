/* A row of `bench` keeps one method, so `auto` must settle on one before the first round. */
#ifndef PX_FINALISTS_H
#define PX_FINALISTS_H

#include "bench/contest.h"

/* Sets *winner to the index of the finalist that is fastest on the contest's drawn requests. */
bool px_race_finalists(int *winner, px_contest *contest, const px_finalists *finalists,
                       px_error *error);

#endif
