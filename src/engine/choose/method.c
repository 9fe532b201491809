#include "choose/method.h"

#include <strings.h>

#include "arith/lanes/lanes.h"
#include "base/cpu.h"
#include "base/suggest.h"
#include "choose/sum_names.h"
#include "schedule/schedule.h"

enum { CURVES = PX_PRIME_CURVE | PX_BINARY_CURVE, EVERY_KIND = PX_RESIDUES | CURVES };

const char *px_axis_name(px_axis axis) {
    static const char *const names[] = {[PX_AXIS_SCHEDULE] = "schedule",
                                        [PX_AXIS_RECODING] = "recoding",
                                        [PX_AXIS_KERNEL] = "kernel",
                                        [PX_AXIS_COORDS] = "coords"};
    return names[axis];
}

static px_choice schedule_at(size_t index) {
    size_t count = 0;
    while (px_schedule_at(count)) {
        count++;
    }
    if (index >= count) {
        return px_sum_schedules[index - count];
    }
    const px_schedule *schedule = px_schedule_at(index);
    bool special = false;
    for (size_t i = 0; px_special_schedules[i]; i++) {
        special |= schedule == px_special_schedules[i];
    }
    return (px_choice){schedule->name, schedule->summary, EVERY_KIND, true, .special = special};
}

static px_choice recoding_at(size_t index) {
    size_t count = 0;
    while (px_recodings[count].name) {
        count++;
    }
    if (index >= count) {
        return px_sum_recodings[index - count];
    }
    const px_recoding *recoding = &px_recodings[index];
    const unsigned kinds = recoding->is_signed || recoding->ladder ? CURVES : EVERY_KIND;
    return (px_choice){recoding->name, recoding->summary, kinds, .available = true};
}

/* Vector lanes come after the kernels for one request. */
static px_choice kernel_at(size_t index) {
    size_t count = 0;
    while (px_kernel_at(count)) {
        count++;
    }
    if (index < count) {
        const px_kernel *kernel = px_kernel_at(index);
        return (px_choice){kernel->name, kernel->summary, kernel->kinds,
                           !(kernel->features & ~px_cpu_features()), .threads = kernel->threads};
    }
    const px_lanes_kernel *lanes = px_lanes_kernels[index - count];
    return !lanes ? (px_choice){0}
                  : (px_choice){lanes->name, lanes->summary, PX_RESIDUES | PX_PRIME_CURVE,
                                !(lanes->features & ~px_cpu_features()), .special = true};
}

bool px_choice_at(px_choice *choice, px_axis axis, size_t index) {
    if (axis == PX_AXIS_RECODING) {
        *choice = recoding_at(index);
    } else if (axis == PX_AXIS_COORDS) {
        const px_coords *coords = &px_coords_list[index];
        *choice = (px_choice){coords->name, coords->summary, coords->kinds, .available = true};
    } else {
        *choice = axis == PX_AXIS_SCHEDULE ? schedule_at(index) : kernel_at(index);
    }
    return choice->name != NULL;
}

bool px_method_set(px_method *method, px_axis axis, const char *name, px_error *error) {
    char *const fields[] = {[PX_AXIS_SCHEDULE] = method->schedule,
                            [PX_AXIS_RECODING] = method->recoding,
                            [PX_AXIS_KERNEL] = method->kernel,
                            [PX_AXIS_COORDS] = method->coords};
    if (!name || strcasecmp(name, "auto") == 0) {
        px_name_copy(fields[axis], "");
        return true;
    }
    px_suggestion suggestion = {.typed = name};
    px_suggest(&suggestion, "auto");
    px_choice choice;
    for (size_t i = 0; px_choice_at(&choice, axis, i); i++) {
        if (strcasecmp(name, choice.name) == 0) {
            px_name_copy(fields[axis], choice.name);
            return true;
        }
        px_suggest(&suggestion, choice.name);
    }
    return px_bad_input(error,
                        "--%s has no value '%.64s'; did you mean '%s'? `parexp-mpi list` shows all",
                        px_axis_name(axis), name, suggestion.nearest);
}

void px_name_copy(char field[PX_NAME_SIZE], const char *name) {
    const size_t length = strnlen(name, PX_NAME_SIZE - 1);
    memmove(field, name, length);
    memset(field + length, 0, PX_NAME_SIZE - length);
}

bool px_method_leaves_arithmetic_open(const px_method *method) {
    return !*method->recoding && !method->window && !*method->coords && !method->generic;
}

bool px_method_equal(const px_method *a, const px_method *b) {
    return strcmp(a->schedule, b->schedule) == 0 && strcmp(a->recoding, b->recoding) == 0 &&
           strcmp(a->kernel, b->kernel) == 0 && strcmp(a->coords, b->coords) == 0 &&
           a->window == b->window && a->arity == b->arity && a->ranks == b->ranks &&
           a->threads == b->threads && a->generic == b->generic && a->cut_count == b->cut_count &&
           (a->cut_count == 0 || memcmp(a->cuts, b->cuts, a->cut_count * sizeof *a->cuts) == 0);
}
