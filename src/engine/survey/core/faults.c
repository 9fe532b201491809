#include "survey/core/faults.h"

#include <stdlib.h>

#include "io/text.h"

const char *const px_fault_names[] = {"wrong", "library", "slow", NULL};

/* Reads one fault without checking its ranges. Returns where it ends, or NULL if it is none. */
static const char *read_fault(px_fault *fault, const char *text) {
    char name[16];
    char digits[16];
    int used = 0;
    if (sscanf(text, "%15[^:,]:%15[0-9]%n", name, digits, &used) != 2 ||
        px_find_word(name, px_fault_names) < 0) {
        return NULL;
    }
    fault->kind = (px_fault_kind)px_find_word(name, px_fault_names);
    fault->rank = strtol(digits, NULL, 10);
    char *end = (char *)text + used;
    if (fault->kind == PX_FAULT_SLOW && *end == ':') {
        fault->percent = strtod(end + 1, &end);
        end += *end == '%';
    }
    return *end == '\0' || *end == ',' ? end : NULL;
}

bool px_faults_parse(px_faults *faults, const char *text, int ranks, px_error *error) {
    for (const char *at = text; at; at = *at ? at + 1 : NULL) {
        px_fault fault = {0};
        at = read_fault(&fault, at);
        if (!at) {
            return px_bad_input(error,
                                "--inject: \"%.80s\" is not a fault; write wrong:RANK, "
                                "library:RANK or slow:RANK:PERCENT, such as slow:1:10",
                                text);
        }
        if (fault.rank >= ranks) {
            return px_bad_input(error,
                                "--inject: \"%.80s\" names a rank that this launch lacks; name one "
                                "from 0 to %d, or start more ranks",
                                text, ranks - 1);
        }
        if (fault.kind == PX_FAULT_SLOW &&
            !(fault.percent > 0 && fault.percent <= PX_MAX_SLOWDOWN_PERCENT)) {
            return px_bad_input(error,
                                "--inject: \"%.80s\" needs a percentage above 0 and at most %d",
                                text, PX_MAX_SLOWDOWN_PERCENT);
        }
        if (faults->count == PX_MAX_FAULTS) {
            return px_bad_input(error, "--inject: too many faults; inject at most %d",
                                PX_MAX_FAULTS);
        }
        faults->items[faults->count++] = fault;
    }
    return true;
}

px_core_faults px_faults_of(const px_faults *faults, int rank) {
    px_core_faults own = {0};
    for (const px_fault *fault = faults->items; fault < faults->items + faults->count; fault++) {
        if (fault->rank == rank) {
            own.wrong_engine |= fault->kind == PX_FAULT_WRONG;
            own.wrong_library |= fault->kind == PX_FAULT_LIBRARY;
            own.slowdown += fault->percent / 100;
        }
    }
    return own;
}
