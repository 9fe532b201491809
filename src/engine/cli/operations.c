/* The operations' own flags. */
#include "cli/command.h"

const px_option *px_operation_options(const px_operation *operation, const px_workload *workload,
                                      px_flag_use use) {
    for (size_t i = 0; use == PX_FOR_COMPUTING && i < PX_COUNT(operation->commands); i++) {
        if (operation->commands[i].workload == workload && operation->commands[i].flag.name) {
            return &operation->commands[i].flag;
        }
    }
    return use == PX_FOR_PLAN    ? operation->plan_options
           : use == PX_FOR_BENCH ? operation->bench_options
                                 : NULL;
}

/* `bench --terms 1` asks for plain work. */
static bool is_asked_for(const px_operation *operation, const char *value, px_flag_use use) {
    char absent[24];
    snprintf(absent, sizeof absent, "%zu", operation->size.absent);
    return value &&
           !(use == PX_FOR_BENCH && operation->size.absent > 0 && strcmp(value, absent) == 0);
}

bool px_arg_operation(const px_operation **r, const px_args *args, const px_workload *workload,
                      px_flag_use use, px_error *error) {
    const char *chosen = NULL;
    *r = px_plain_operation(workload);
    for (size_t i = 0; px_operations[i]; i++) {
        const px_operation *operation = px_operations[i];
        const px_option *flags = px_operation_options(operation, workload, use);
        if (flags && is_asked_for(operation, px_arg(args, flags->name), use)) {
            const px_workload *second = operation->commands[1].workload;
            if (chosen) {
                return px_bad_input(error,
                                    "--%s and --%s are different kinds of work; give one of them",
                                    chosen, flags->name);
            }
            if (!px_operation_serves(operation, workload)) {
                return px_bad_input(error, "--%s is for %s%s%s", flags->name,
                                    operation->commands->workload->name, second ? " and " : "",
                                    second ? second->name : "");
            }
            chosen = flags->name;
            *r = operation;
            continue;
        }
        for (const px_option *flag = flags; use != PX_FOR_COMPUTING && flag && (++flag)->name;) {
            if (px_arg(args, flag->name)) {
                return px_bad_input(error, "--%s needs --%s", flag->name, flags->name);
            }
        }
    }
    return true;
}
