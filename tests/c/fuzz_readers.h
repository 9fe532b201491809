/* The target of `make fuzz`. test_input.c replays tests/fuzz/corpus through it. */
#ifndef TESTS_FUZZ_READERS_H
#define TESTS_FUZZ_READERS_H

#include <stddef.h>
#include <stdint.h>

#include "io/csv/requests.h"

/* Adds every row that is not refused. */
void read_sound_rows(px_requests *requests, FILE *stream);

/* Feeds the bytes to every reader, and aborts if one breaks its contract. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
