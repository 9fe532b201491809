/* A command's flags as a table, and their values as types. */
#ifndef PX_OPTIONS_H
#define PX_OPTIONS_H

#include <stddef.h>
#include <stdint.h>

#include "io/text.h"
#include "ranks/world.h"

typedef struct {
    const char *name; /* without dashes; NULL ends a table */
    /* What help calls its value; NULL for a switch. FILE and DIR mean a path. One flag of a command
     * may end in "...", and can then be given again. */
    const char *value;
    const char *help;
} px_option;

enum { PX_MAX_OPTION_TABLES = 24, PX_MAX_GIVEN = 48, PX_MAX_LIST = 4096 };

/* What was typed after the command's name. */
typedef struct {
    const char *operand; /* the one word that is no flag; NULL if there is none */
    px_string repeated;  /* every value of the flag that can be given again, each terminated */
    size_t count;
    struct {
        const px_option *option;
        const char *value;
        char *loaded; /* the text of a value that was written @FILE */
    } given[PX_MAX_GIVEN];
} px_args;

/* Takes `--name value` and `--name=value`. `tables` ends with NULL. */
bool px_args_parse(px_args *args, const px_option *const *tables, int count, char *const *words,
                   px_error *error);

/* Collective: gives every rank the string of rank 0, unless a rank is not `ok`. */
bool px_string_share(px_string *text, const px_world *world, bool ok, px_error *error);

/* Replaces each value that is written @FILE, and is no path, by that file's text without its empty
 * lines and # comments. Collective: rank 0 reads. */
bool px_args_load(px_args *args, const px_world *world, px_error *error);
void px_args_free(px_args *args);

/* NULL if the flag was not given; "" for a switch that was. */
const char *px_arg(const px_args *args, const char *name);

/* Each of these leaves *r, the default, alone if the flag was not given. */
bool px_arg_size(size_t *r, const px_args *args, const char *name, size_t least, size_t most,
                 px_error *error);
/* Written as 0.25, 1/4 or 25%. */
bool px_arg_real(double *r, const px_args *args, const char *name, double least, double most,
                 px_error *error);
/* Sets bytes from a number of MiB. */
bool px_arg_mebibytes(size_t *r, const px_args *args, const char *name, px_error *error);
/* --seed; unlike the others, it sets the default, 1. */
bool px_arg_seed(uint64_t *r, const px_args *args, px_error *error);

/* Distinct values in the order given. Start from {0}. */
typedef struct {
    size_t items[PX_MAX_LIST];
    size_t count;
} px_list;

/* Refuses a list longer than PX_MAX_LIST. */
bool px_list_add(px_list *list, size_t value, px_error *error);

/* Adds what one trimmed item of a list stands for. */
typedef bool px_item_reader(void *context, char *item, px_error *error);

/* Visits the items of the flag, or else of `fallback`, which has none if it is empty. Commas part
 * them, and so do a file's lines. */
bool px_arg_items(const px_args *args, const char *name, const char *fallback,
                  px_item_reader *reader, void *context, px_error *error);

/* A list such as 1,2,4 or 1..8, of values from 1 to `most`. Where `fallback` is "auto", that word
 * is an item too, and stands for 0. */
bool px_arg_list(px_list *list, const px_args *args, const char *name, const char *fallback,
                 size_t most, px_error *error);

#endif
