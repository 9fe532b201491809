/* Lara's partition as a split: parts of equal cost, added up in a tree (Lara et al. 2012).
 *
 *     make docs/examples/split.so
 *     mpirun -n 2 parexp-mpi bench kp --schedule balanced --contender docs/examples/split.so */
#include <math.h>
#include <parexp_split.h>

parexp_element parexp_split_run(parexp_split *s) {
    const double ratio = s->density * s->phi / (1 + s->density * s->phi);
    long low = 0, high = 0, top = s->bits;
    int parts = 0;
    for (int i = s->ranks - 1; i >= 0; i--) { /* from the top part down, without the empty ones */
        const long cut = lround(s->bits * (1 - pow(ratio, i)) / (1 - pow(ratio, s->ranks)));
        if (cut < top && parts++ == s->rank) {
            low = cut;
            high = top;
        }
        top = cut;
    }
    if (s->rank >= parts) {
        return (parexp_element){0};
    }
    parexp_element total = s->multiply(s, s->base, low, high, low);
    for (int step = 1; s->rank + step < parts && !(s->rank & step); step *= 2) {
        total = s->add(s, total, s->receive(s, s->rank + step));
    }
    if (s->rank > 0) {
        s->send(s, total, s->rank & (s->rank - 1));
    }
    return total;
}
