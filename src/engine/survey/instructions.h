/* The names of instruction sets, in surveys and baselines. */
#ifndef PX_INSTRUCTIONS_H
#define PX_INSTRUCTIONS_H

#include <stdbool.h>

typedef struct {
    char text[64];
} px_instruction_names;

/* A mask of PX_CPU_* as names with spaces between, such as "adx clmul avx2", or as "none". */
px_instruction_names px_instructions_format(unsigned features);

/* Reads what px_instructions_format wrote. False if the text is empty or has an unknown name. */
bool px_instructions_parse(unsigned *features, const char *text);

#endif
