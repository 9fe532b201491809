/* A split: your own rule for which rank computes what, on parexp's group operations.
 *
 * Define parexp_split_run, build it with `cc -shared -fPIC mine.c -lgmp -lm -o mine.so`, and give
 * it to `parexp-mpi bench` or `count` as `--contender mine.so`. It needs nothing from libparexp or
 * MPI.
 *
 * The function is called for each rank in turn, before the clock starts. Its calls only write down
 * that rank's steps, which parexp checks and then runs on the ranks. So your own decisions take no
 * time, and must depend on nothing but this struct. Members are only ever added at its end. */
#ifndef PAREXP_SPLIT_H
#define PAREXP_SPLIT_H

#include <stdbool.h>

#include <gmp.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* A residue or a point, on the rank that made it. It never changes. {0} is none. */
typedef struct {
    long id;
} parexp_element;

/* The notation is additive. For powers the scalar is the exponent, `dbl` squares, `add` multiplies
 * and `multiply` raises to a power. */
typedef struct parexp_split parexp_split;
struct parexp_split {
    int rank, ranks;
    long bits;           /* no scalar is longer */
    double phi;          /* the time of an addition in `multiply`, over that of a doubling */
    double density;      /* the additions in `multiply`, for each bit */
    bool can_negate;     /* true on curves */
    parexp_element base; /* sent to the ranks with the scalar, in a tree, while the clock runs */

    /* x times bits `low` to `high` - 1 of the scalar, as a number, and then doubled `shift` times.
     * It uses the recoding of the run. */
    parexp_element (*multiply)(parexp_split *s, parexp_element x, long low, long high, long shift);
    parexp_element (*dbl)(parexp_split *s, parexp_element x, long times);
    parexp_element (*add)(parexp_split *s, parexp_element x, parexp_element y);
    parexp_element (*negate)(parexp_split *s, parexp_element x);
    parexp_element (*identity)(parexp_split *s); /* adding it or doubling it is free */
    /* Messages between two ranks keep their order. As in MPI, a send may wait for its receive. */
    void (*send)(parexp_split *s, parexp_element x, int to);
    parexp_element (*receive)(parexp_split *s, int from);
    /* A split that asks for the scalar is called anew for each one. */
    mpz_srcptr (*scalar)(parexp_split *s);
};

/* Rank 0 returns the scalar times the base. What the other ranks return is ignored. */
parexp_element parexp_split_run(parexp_split *s);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
