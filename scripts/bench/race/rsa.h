/* OpenSSL's RSA private operation, as a peer for the rows of `make bench` that know the factors. */
#ifndef RACE_RSA_H
#define RACE_RSA_H

#include "bench/libraries/peer.h"

enum { RSA_PUBLIC_EXPONENT = 65537 };

/* It takes two factors, and the private exponent that belongs to them in every request. NULL in a
 * build without OpenSSL. */
const px_peer *race_rsa_peer(void);

#endif
