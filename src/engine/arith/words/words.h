/* Powers of machine words, each with a modulus of its own, odd or even. Such a power takes less
 * time than setting up a field for it, so this goes without one. Nothing here allocates. */
#ifndef PX_WORDS_H
#define PX_WORDS_H

#include "base/limbs.h"

enum { PX_WORD_BLOCK = 32 };

/* A base may exceed its modulus, which is at least 1. */
typedef struct {
    uint64_t bases[PX_WORD_BLOCK], exponents[PX_WORD_BLOCK], moduli[PX_WORD_BLOCK];
} px_word_block;

uint64_t px_word_power(uint64_t base, uint64_t exponent, uint64_t modulus);

/* Replaces g by its inverse, or returns false if it has none. */
bool px_word_invert(uint64_t *g, uint64_t modulus);

/* The first `count` powers of a block that is sound throughout. `results` has room for a whole
 * block. `features` are the PX_CPU_* that it may use. */
void px_word_powers(uint64_t *results, const px_word_block *block, size_t count, unsigned features);

/* For words.c: all of a block's powers modulo these odd moduli, for exponents of `bits` bits. */
void px_odd_word_powers_ifma(uint64_t *results, const px_word_block *block, const uint64_t *moduli,
                             unsigned bits);

#endif
