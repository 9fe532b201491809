/* Code that `parexp-mpi bench --contender FILE.so` times and checks beside parexp's own.
 *
 * Build it with `cc -shared -fPIC mine.c -lgmp -o mine.so`. The file exports one of two things:
 * the function parexp_contender_powmod, or the table parexp_contender_entry. It needs nothing from
 * libparexp. The libraries that `bench` races use the same table.
 *
 * Members are only ever added at the end of a struct, and new kinds of work get new PAREXP_* bits,
 * so a contender that is built today keeps loading. */
#ifndef PAREXP_CONTENDER_H
#define PAREXP_CONTENDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h> /* before gmp.h, which then declares its stream functions */

#include <gmp.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The short form: result = base^exponent mod modulus, with 0 <= base < modulus and exponent >= 0.
 * `result` is initialised, and is none of the operands. */
void parexp_contender_powmod(mpz_ptr result, mpz_srcptr base, mpz_srcptr exponent,
                             mpz_srcptr modulus);

/* What a piece of work needs. A contender is offered it only if it supports every bit. */
enum {
    PAREXP_MODEXP = 1 << 0,          /* base^k mod modulus */
    PAREXP_MODMUL = 1 << 1,          /* base * k mod modulus */
    PAREXP_PRIME_CURVES = 1 << 2,    /* k * base on y^2 = x^3 + ax + b */
    PAREXP_BINARY_CURVES = 1 << 3,   /* k * base on y^2 + xy = x^3 + ax^2 + b */
    PAREXP_CHAINS = 1 << 4,          /* `repeat` is above 1: all of modmul, and the tiniest sizes */
    PAREXP_DISTINCT_MODULI = 1 << 5, /* each request has a new modulus, to be set up inside `run` */
    PAREXP_SUMS = 1 << 6             /* `terms` is above 1 */
};

/* One base with its exponent, scalar or factor k >= 0. A residue x is below the modulus, and its y
 * is 0. A point is affine and on the curve. */
typedef struct {
    mpz_srcptr x, y;
    bool infinity;
    mpz_srcptr k;
    mpz_srcptr modulus; /* the work's own, unless the moduli are distinct */
} parexp_term;

/* What all requests of one case have in common. */
typedef struct {
    size_t size;          /* of this struct in the engine that runs */
    unsigned needs;       /* the bits above */
    size_t batch;         /* the most requests that are loaded at a time */
    size_t terms;         /* a request is the product, or on a curve the sum, of this many terms */
    size_t repeat;        /* each request runs this many times, its result being its next base */
    size_t bits;          /* of the modulus, or of a coordinate */
    size_t exponent_bits; /* no k is longer */
    /* On a binary curve this is the polynomial, with t^i as bit i. With distinct moduli it is an
     * example: the others have its length and are odd if it is. */
    mpz_srcptr modulus;
    const char *curve;          /* the standard name of the equation, such as secp256r1, or "" */
    mpz_srcptr a, b;            /* NULL for residues */
    mpz_srcptr gx, gy;          /* NULL without a generator */
    mpz_srcptr order, cofactor; /* NULL unless known */
    int communicator;           /* for a collective contender: pass it to MPI_Comm_f2c */

    /* Hints, which may be ignored. */
    const parexp_term *fixed_base; /* the base of every request, with no k; or NULL */
    bool generator;                /* the fixed base is the standard curve's generator */
    const mpz_srcptr *factors;     /* the modulus's prime factors, with repeats */
    size_t factor_count;           /* 0 if they are not known */
    mpz_srcptr exponent;           /* the k of every request; or NULL */
} parexp_work;

/* What `open` tells about the code that will be timed. It starts as all zeros. */
typedef struct {
    const char *name; /* for the records; must last until `close` */
    bool constant_time;
    bool x_only; /* of a point, only x is computed and checked */
    size_t step; /* requests per call of `run`; 0 for the whole batch */
} parexp_routine;

/* x and y are initialised to 0, and stay so where they do not apply. */
typedef struct {
    mpz_ptr x, y;
    bool infinity;
} parexp_result;

#define PAREXP_CONTENDER_VERSION 1
/* The first item in the initialiser of a parexp_contender. */
#define PAREXP_CONTENDER_HEAD                                                                      \
    .interface_version = PAREXP_CONTENDER_VERSION, .size = sizeof(parexp_contender)

/* Only `run` is timed. Arguments last for their call, so copy what you keep. Several states can be
 * open at once, and one thread of a process calls them. */
typedef struct {
    unsigned interface_version;
    size_t size;
    const char *name;             /* NULL for the file's stem */
    const char *(*version)(void); /* may be NULL */
    unsigned supports;
    /* If true, every rank of the communicator calls `open`, `run` and `close`. Only rank 0 calls
     * `load` and `fetch`, so sending the inputs and gathering the results are part of `run`. */
    bool collective;

    /* Does the set-up for a modulus or curve, and returns a state; or NULL to decline the work. */
    void *(*open)(const parexp_work *work, parexp_routine *routine);
    /* Converts one term to the contender's own types. Request i has the terms from i * terms on. */
    void (*load)(void *state, size_t index, const parexp_term *term);
    /* Takes `count` requests, from `first` on, to reduced residues or affine points. It leaves
     * the loaded inputs as they are. */
    void (*run)(void *state, size_t first, size_t count);
    /* Gives a request's result, or false if computing it failed. */
    bool (*fetch)(void *state, size_t index, parexp_result *result);
    void (*close)(void *state);
} parexp_contender;

extern const parexp_contender parexp_contender_entry;

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
