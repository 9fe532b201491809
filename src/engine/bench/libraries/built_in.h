/* The libraries that are linked in, and what the folder's files share. */
#ifndef PX_BUILT_IN_H
#define PX_BUILT_IN_H

#include "bench/libraries/adapter.h"
#include "bench/libraries/library.h"

extern const parexp_contender px_gmp_library;
extern const parexp_contender px_openssl_library;   /* with PX_HAVE_OPENSSL */
extern const parexp_contender px_secp256k1_library; /* with PX_HAVE_SECP256K1 */

/* A state for px_gmp_library's other calls, with this function in place of mpz_powm. */
void *px_gmp_open_with(px_powmod_function *powmod, const parexp_work *work,
                       parexp_routine *routine);

/* Makes `library` the build that dlopen gave this handle for, or PX_SINGLY if it is NULL. */
bool px_build_bind(px_library *library, void *handle, px_error *error);
/* A state for a build's other calls. Collective over work->ranks. */
void *px_build_open(const px_library *library, const px_library_work *work,
                    const parexp_work *offer, parexp_routine *routine);

/* Starts the process that runs a split's Python file, and waits until it has loaded that. */
bool px_python_start(px_library *split, px_error *error);

/* The name or path of the user's contender whose code runs from now on, or NULL. */
void px_set_running_contender(const char *name);

/* Sets `standard`, which is initialised, to the named curve with the same equation, if any. */
bool px_standard_curve(px_domain *standard, const px_domain *domain);

#endif
