/* Chains of modular multiplications on the rings of ring.h, on one thread or on a team.
 *
 * A modulus of special form is one ring. Before each product, the operands' norms prove that no
 * coefficient can round wrongly.
 *
 * Any other modulus is shifted up to an M of n - 2 bits, and takes two rings, modulo R = 2^n + 1
 * and R + 1. If u = t mod R, then (t - u) / R is u - t in the second ring. So three products in the
 * first and two in the second give Barrett's reduction (1986), in ten transforms for a square.
 * Montgomery's takes seven (McLaughlin 2004), but needs the inverse of M modulo R. Either way a
 * result r comes with a quotient q, and ab + qM is r, or -rR, as whole numbers. That equation is
 * checked modulo two primes, so a rounding error of any size shows. Every |r| is below 1.1 M. */
#ifndef PX_FFT_PRODUCT_H
#define PX_FFT_PRODUCT_H

#include "arith/field/fft/ring.h"
#include "base/limits.h"
#include "base/threads/team.h"

extern const px_fft_ops px_fft_portable, px_fft_fma, px_fft_avx512;

typedef enum { PX_FFT_SPECIAL, PX_FFT_BARRETT, PX_FFT_MONTGOMERY } px_fft_method;

/* A number's residues, or its squared norm. */
typedef struct {
    double of[2];
} px_fft_summary;

/* What one member writes for the others. */
typedef struct {
    _Alignas(PX_CACHE_LINE) double carries[PX_FFT_MAX_CHUNKS];
    _Alignas(PX_CACHE_LINE) px_fft_summary summaries[4];
} px_fft_post;

typedef struct {
    const px_fft_ops *ops;
    px_team *team;         /* or NULL */
    px_fft_ring *rings[2]; /* the second is NULL for a special form */
    px_fft_post *posts;
    double *digits, *work, *low, *spare, *multiplier[2];
    /* Spectra: of M and -R^2 / M in each ring, and of -1/M in the first. */
    double *modulus[2], *reciprocal[2], *inverse;
    double top_share; /* what a top digit is worth, over M */
    px_fft_checksum checksum;
    px_fft_summary modulus_residues, radix_residues;
} px_fft_multiplier;

/* NULL if memory is short. Release with px_free. Unless the form is special, the caller then sets
 * the spectra, top_share and modulus_residues. */
px_fft_multiplier *px_fft_multiplier_create(const px_fft_ops *ops, const px_fft_shape *shape,
                                            bool special, px_team *team);

/* The spectrum of packed digits in a ring. Returns their summary. */
px_fft_summary px_fft_prepare(px_fft_multiplier *self, size_t ring, double *spectrum,
                              const void *packed, bool negated);

/* r = a * b^times, or a^(2^times) if b is NULL, on packed digits. Stops before a product that may
 * be wrong, and returns how many it has done. If none, r is untouched. */
size_t px_fft_multiply(px_fft_multiplier *self, px_fft_method method, void *r, const void *a,
                       const void *b, size_t times);

#endif
