/* SHA-256 (FIPS 180-4), by which a manifest identifies the files that were loaded. */
#ifndef PX_SHA256_H
#define PX_SHA256_H

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    char hex[65]; /* as sha256sum prints it */
} px_sha256;

/* Reads the stream to its end. False if reading fails. */
bool px_sha256_of(px_sha256 *hash, FILE *in);

#endif
