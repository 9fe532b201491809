#include <strings.h>

#include "arith/lanes/lanes.h"
#include "base/cpu.h"
#include "base/suggest.h"
#include "ops/operation.h"

const char *px_axis_name(px_axis axis) {
    static const char *const names[] = {[PX_AXIS_SCHEDULE] = "schedule",
                                        [PX_AXIS_RECODING] = "recoding",
                                        [PX_AXIS_KERNEL] = "kernel",
                                        [PX_AXIS_COORDS] = "coords"};
    return names[axis];
}

static px_choice operations_choice_at(px_axis axis, size_t index) {
    px_choice choice = {0};
    for (const px_operation *const *owner = px_operations; *owner; owner++) {
        for (size_t i = 0; (*owner)->choice_at && (choice = (*owner)->choice_at(axis, i)).name;
             i++) {
            if (index-- == 0) {
                return choice;
            }
        }
    }
    return choice;
}

bool px_check_name(px_axis axis, const char *name, px_error *error) {
    px_choice choice;
    for (size_t i = 0; *name && px_choice_at(&choice, axis, i); i++) {
        if (choice.only_for && strcmp(choice.name, name) == 0) {
            return px_bad_input(error, "--%s %s is for %s", px_axis_name(axis), name,
                                choice.only_for);
        }
    }
    return true;
}

/* Vector lanes come after the kernels for one request. */
static px_choice kernel_at(size_t index) {
    size_t count = 0;
    while (px_kernel_at(count)) {
        count++;
    }
    if (index < count) {
        const px_kernel *kernel = px_kernel_at(index);
        return (px_choice){kernel->name,
                           kernel->summary,
                           kernel->kinds,
                           !(kernel->features & ~px_cpu_features()),
                           .special = kernel->synonym,
                           .threads = kernel->threads};
    }
    const px_lanes_kernel *lanes = px_lanes_kernels[index - count];
    return !lanes ? (px_choice){0}
                  : (px_choice){lanes->name, lanes->summary, PX_RESIDUES | PX_PRIME_CURVE,
                                !(lanes->features & ~px_cpu_features()), .special = true};
}

bool px_choice_at(px_choice *choice, px_axis axis, size_t index) {
    if (axis == PX_AXIS_COORDS) {
        const px_coords *coords = &px_coords_list[index];
        *choice = (px_choice){coords->name, coords->summary, coords->kinds, .available = true};
    } else {
        *choice = axis == PX_AXIS_KERNEL ? kernel_at(index) : operations_choice_at(axis, index);
    }
    return choice->name != NULL;
}

bool px_method_set(px_method *method, px_axis axis, const char *name, px_error *error) {
    char *const fields[] = {[PX_AXIS_SCHEDULE] = method->schedule,
                            [PX_AXIS_RECODING] = method->recoding,
                            [PX_AXIS_KERNEL] = method->kernel,
                            [PX_AXIS_COORDS] = method->coords};
    if (!name || strcasecmp(name, "auto") == 0) {
        memset(fields[axis], 0, PX_NAME_SIZE);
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

px_group_config px_method_group(const px_method *method, px_team *team) {
    const char *coords = strcmp(method->coords, "none") != 0 ? method->coords : NULL;
    return (px_group_config){px_kernel_find(method->kernel), .field = {team, method->arity},
                             .coords = coords, .generic = method->generic};
}
