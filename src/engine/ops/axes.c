#include <strings.h>

#include "arith/group/group.h"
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

/* Sets *owner to the operation that has the value. */
static px_choice operations_choice_at(const px_operation **owner, px_axis axis, size_t index) {
    for (size_t i = 0; (*owner = px_operations[i]) != NULL; i++) {
        px_choice choice;
        for (size_t j = 0; (*owner)->choice_at && (choice = (*owner)->choice_at(axis, j)).name;
             j++) {
            if (index-- == 0) {
                return choice;
            }
        }
    }
    return (px_choice){0};
}

bool px_check_names(const px_method *method, px_error *error) {
    const char *const names[] = {
        [PX_AXIS_SCHEDULE] = method->schedule, [PX_AXIS_RECODING] = method->recoding};
    for (px_axis axis = 0; axis < PX_COUNT(names); axis++) {
        const px_operation *owner = NULL;
        px_choice choice;
        for (size_t i = 0; *names[axis] && (choice = operations_choice_at(&owner, axis, i)).name;
             i++) {
            if (owner->choices_are_for && strcmp(choice.name, names[axis]) == 0) {
                return px_bad_input(error, "--%s %s is for %s", px_axis_name(axis), choice.name,
                                    owner->choices_are_for);
            }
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
        return (px_choice){kernel->name, kernel->summary, kernel->kinds,
                           !(kernel->features & ~px_cpu_features()), .threads = kernel->threads};
    }
    const px_lanes_kernel *lanes = px_lanes_kernels[index - count];
    return !lanes ? (px_choice){0}
                  : (px_choice){lanes->name, lanes->summary, PX_RESIDUES | PX_PRIME_CURVE,
                                !(lanes->features & ~px_cpu_features()), .special = true};
}

bool px_choice_at(px_choice *choice, px_axis axis, size_t index) {
    const px_operation *owner = NULL;
    if (axis == PX_AXIS_COORDS) {
        const px_coords *coords = &px_coords_list[index];
        *choice = (px_choice){coords->name, coords->summary, coords->kinds, .available = true};
    } else {
        *choice =
            axis == PX_AXIS_KERNEL ? kernel_at(index) : operations_choice_at(&owner, axis, index);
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
