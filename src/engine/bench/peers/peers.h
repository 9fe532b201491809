/* The rows of px_peers. */
#ifndef PX_PEERS_H
#define PX_PEERS_H

#include "bench/peer.h"

extern const px_peer px_gmp_peer;
extern const px_peer px_openssl_peer;   /* with PX_HAVE_OPENSSL */
extern const px_peer px_secp256k1_peer; /* with PX_HAVE_SECP256K1 */

#endif
