/* The libraries that a user would run instead, as contenders and as independent answers. */
#ifndef PX_PEER_H
#define PX_PEER_H

#include "curve/domain.h"

typedef struct px_peer_state px_peer_state;

/* Requests are reduced: the base is canonical, and k >= 0 (below the modulus for modmul). */
typedef struct {
    const char *name; /* gmp, openssl or libsecp256k1 */
    const char *(*version)(void);
    /* Per-domain set-up with room for `slots` requests. NULL if the peer cannot do this work.
     * Names the routine that is timed, and tells whether it is constant-time. */
    px_peer_state *(*open)(px_workload workload, const px_domain *domain, size_t slots,
                           const char **routine, bool *constant_time);
    /* Untimed: converts a request to the library's own types. */
    void (*load)(px_peer_state *state, size_t slot, const px_request *request);
    /* Timed: from those inputs to the canonical (affine) result, `repeat` times over, each result
     * being the next base. A modmul chain enters and leaves the library's fastest form once. */
    void (*run)(px_peer_state *state, size_t slot, size_t repeat);
    /* Untimed. False if the library reported an error. */
    bool (*fetch)(px_peer_state *state, size_t slot, px_value *result);
    void (*close)(px_peer_state *state);
} px_peer;

/* Those found at build time; ends with NULL. */
extern const px_peer *const px_peers[];

/* The same answer from mpz_powm or the plain affine curve code. */
void px_reference(px_value *result, px_workload workload, const px_request *request, size_t repeat);

#endif
