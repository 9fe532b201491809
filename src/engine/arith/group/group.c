#include "arith/group/group.h"

#include <string.h>

#include "base/cpu.h"

const px_coords px_coords_list[] = {
    {"affine", "(x, y), with an inversion in every operation", PX_PRIME_CURVE | PX_BINARY_CURVE},
    {"projective", "x = X/Z, y = Y/Z", PX_PRIME_CURVE},
    {"jacobian", "x = X/Z^2, y = Y/Z^3", PX_PRIME_CURVE},
    {"chudnovsky", "Jacobian, also keeping Z^2 and Z^3", PX_PRIME_CURVE},
    {"modified-jacobian", "Jacobian, also keeping aZ^4", PX_PRIME_CURVE},
    {"complete", "projective, with formulas that have no special cases", PX_PRIME_CURVE},
    {"lopez-dahab", "x = X/Z, y = Y/Z^2", PX_BINARY_CURVE},
    {NULL, NULL, 0},
};

const px_kernel *px_kernel_at(size_t index) {
    static const px_kernel *const *const lists[] = {px_serial_kernels, px_prime_curve_kernels,
                                                    px_binary_curve_kernels, px_parallel_kernels,
                                                    px_synonym_kernels};
    for (size_t i = 0; i < PX_COUNT(lists); i++) {
        for (const px_kernel *const *kernel = lists[i]; *kernel; kernel++) {
            if (index-- == 0) {
                return *kernel;
            }
        }
    }
    return NULL;
}

const px_kernel *px_kernel_find(const char *name) {
    const px_kernel *kernel = px_kernel_at(0);
    for (size_t i = 1; kernel && strcmp(kernel->name, name) != 0; i++) {
        kernel = px_kernel_at(i);
    }
    return kernel;
}

static const char *kind_name(px_kind kind) {
    if (kind == PX_RESIDUES) {
        return "residues";
    }
    return kind == PX_PRIME_CURVE ? "prime curves" : "binary curves";
}

static bool check_kernel(const px_domain *domain, const px_group_config *config, px_error *error) {
    const px_kernel *kernel = config->kernel;
    const int threads = px_team_size(config->field.team);
    if (!(kernel->kinds & domain->kind)) {
        return px_bad_input(error, "--kernel %s does not work on %s; see `parexp-mpi list`",
                            kernel->name, kind_name(domain->kind));
    }
    if (kernel->features & ~px_cpu_hardware()) {
        return px_bad_input(error,
                            "--kernel %s needs instructions that this processor lacks; use "
                            "--kernel auto",
                            kernel->name);
    }
    if (kernel->max_bits && px_domain_bits(domain) > kernel->max_bits) {
        return px_bad_input(error, "--kernel %s takes at most %zu bits, not %zu; use --kernel auto",
                            kernel->name, kernel->max_bits, px_domain_bits(domain));
    }
    if (kernel->takes_threads && !(kernel->takes_threads & PX_TEAM_OF(threads))) {
        return px_bad_input(error, "--kernel %s needs --threads %s, not %d", kernel->name,
                            kernel->threads, threads);
    }
    if (config->field.arity && !kernel->takes_arity) {
        return px_bad_input(error, "--arity is for the multipartite kernels, not for %s",
                            kernel->name);
    }
    const int arity = config->field.arity;
    return arity == 0 || (arity >= 2 && arity <= PX_MAX_ARITY) ||
           px_bad_input(error, "--arity must be 2 to %d, not %d", PX_MAX_ARITY, arity);
}

static bool check_coords(const px_domain *domain, const char *name, px_error *error) {
    if (!name) {
        return true;
    }
    for (const px_coords *coords = px_coords_list; coords->name; coords++) {
        if (strcmp(coords->name, name) == 0 && (coords->kinds & domain->kind)) {
            return true;
        }
    }
    return px_bad_input(error, "--coords %s does not work on %s; see `parexp-mpi list`", name,
                        kind_name(domain->kind));
}

px_group *px_group_create(const px_domain *domain, const px_group_config *config, px_error *error) {
    if (!check_kernel(domain, config, error) || !check_coords(domain, config->coords, error)) {
        return NULL;
    }
    px_group *group = domain->kind == PX_RESIDUES      ? px_residues_create(domain, config)
                      : domain->kind == PX_PRIME_CURVE ? px_prime_curve_create(domain, config)
                                                       : px_binary_curve_create(domain, config);
    if (!group) {
        (void)px_no_memory(error);
    }
    return group;
}

void px_zero_element(px_group *group, mp_limb_t *r) {
    memset(r, 0, group->limbs * sizeof *r);
}
