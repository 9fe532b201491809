/* The latest OpenSSL, beside the system's, by the same adapter. Since version 3.1 its private RSA
 * operations use IFMA at 3072 and 4096 bits too. */
#define PX_HAVE_OPENSSL
#define PX_OPENSSL_NAME "openssl-latest"
#include "parexp_contender.h"
#define px_openssl_library parexp_contender_entry

#include "bench/libraries/openssl.c"       /* NOLINT(bugprone-suspicious-include) */
#include "bench/libraries/openssl_types.c" /* NOLINT(bugprone-suspicious-include) */
