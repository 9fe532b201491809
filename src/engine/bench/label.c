#include "bench/label.h"

#include "base/cpu.h"
#include "io/text.h"

px_label px_label_of(const px_case *c, size_t batch, const px_candidate *candidate) {
    px_label label = {c, batch, candidate->label.split ? candidate->label.split : "parexp",
                      candidate->label, .processors = px_processors_of(candidate)};
    const px_kernel *kernel = px_kernel_find(label.method.kernel);
    if (kernel && kernel->model) {
        label.model =
            kernel->model(px_domain_bits(&c->sample.domain), candidate->team, label.method.arity);
        label.method.arity = kernel->takes_arity ? label.model.arity : label.method.arity;
    }
    return label;
}

bool px_label_equal(const px_label *a, const px_label *b) {
    return strcmp(a->implementation, b->implementation) == 0 &&
           px_method_equal(&a->method, &b->method) && a->processors == b->processors;
}

static const char *formulas_of(const px_label *label) {
    return label->method.generic ? "generic" : "tuned";
}

void px_label_csv(FILE *out, const px_label *label) {
    const px_method *m = &label->method;
    fputs(label->of->grid->workload->name, out);
    px_write_cell(out, label->of->name);
    px_write_cell(out, label->implementation);
    fprintf(out, ",%s,%s,%s,%s,%d,%d,%zu,%d,%d,%s,%zu,%.6g,%d", m->schedule, m->recoding, m->kernel,
            m->coords, m->ranks, m->threads, label->batch, m->window, m->arity, formulas_of(label),
            label->of->sample.bits, label->of->grid->density, label->processors);
}

static const char *moduli_of(const px_variant *variant) {
    return variant->distinct_moduli ? "distinct" : variant->special_modulus ? "special" : "shared";
}

static const char *bases_of(const px_variant *variant) {
    return variant->shared_base ? "shared" : "distinct";
}

static px_figure exponent_of(const px_variant *variant) {
    px_figure word = {"random"};
    if (variant->exponent) {
        snprintf(word.text, sizeof word.text,
                 variant->exponent == PX_PRIVATE_EXPONENT ? "private" : "%zu", variant->exponent);
    }
    return word;
}

/* What an operation's column holds. */
static size_t size_of(const px_variant *variant, const px_operation *operation) {
    return variant->operation == operation ? variant->size : operation->size.absent;
}

void px_variant_json(px_json *json, const px_variant *variant) {
    px_json_string(json, "moduli", moduli_of(variant));
    for (const px_operation *const *operation = px_operations; *operation; operation++) {
        if ((*operation)->size.most) {
            px_json_integer(json, (*operation)->size.column, size_of(variant, *operation));
        } else if ((*operation)->size.column) {
            px_json_bool(json, (*operation)->size.column, variant->operation == *operation);
        }
    }
    px_json_string(json, "bases", bases_of(variant));
    px_json_string(json, "exponent", exponent_of(variant).text);
    px_json_string(json, "disable", px_cpu_disabled().text);
    px_json_string(json, "subgroup", px_subgroup_words[variant->subgroup]);
    px_json_bool(json, "prepared", variant->prepared);
    px_json_bool(json, "local", variant->local);
}

/* A spreadsheet would read 600,900 or 600 900 as one number, so the cuts are joined by _. */
void px_label_csv_end(FILE *out, const px_label *label) {
    const px_method *m = &label->method;
    const px_variant *variant = &label->of->variant;
    fprintf(out, ",%s,%s,%s", moduli_of(variant), label->of->curve_id,
            m->cut_count > 0 ? "" : "none");
    for (size_t i = 0; i < m->cut_count; i++) {
        fprintf(out, "%s%zu", i > 0 ? "_" : "", m->cuts[i]);
    }
    for (const px_operation *const *operation = px_operations; *operation; operation++) {
        if ((*operation)->size.column) {
            fprintf(out, ",%zu", size_of(variant, *operation));
        }
    }
    fprintf(out, ",%s,%s,%s,%s,%d,%d\n", bases_of(variant), exponent_of(variant).text,
            px_cpu_disabled().text, px_subgroup_words[variant->subgroup], variant->prepared,
            variant->local);
}

void px_label_header(FILE *out, const char *columns) {
    fprintf(out, PX_LABEL_COLUMNS ",%s,moduli,curve_id,cuts", columns);
    for (const px_operation *const *operation = px_operations; *operation; operation++) {
        if ((*operation)->size.column) {
            fprintf(out, ",%s", (*operation)->size.column);
        }
    }
    fputs(",bases,exponent,disable,subgroup,prepared,local\n", out);
}

void px_label_json(px_json *json, const px_label *label) {
    const px_method *m = &label->method;
    const char *const axes[] = {[PX_AXIS_SCHEDULE] = m->schedule,
                                [PX_AXIS_RECODING] = m->recoding,
                                [PX_AXIS_KERNEL] = m->kernel,
                                [PX_AXIS_COORDS] = m->coords};
    px_json_string(json, "workload", label->of->grid->workload->name);
    px_json_string(json, "case", label->of->name);
    px_json_string(json, "curve_id", label->of->curve_id);
    px_json_string(json, "implementation", label->implementation);
    for (size_t axis = 0; axis < PX_COUNT(axes); axis++) {
        px_json_string(json, px_axis_name((px_axis)axis), *axes[axis] ? axes[axis] : "auto");
    }
    px_json_integer(json, "ranks", m->ranks);
    px_json_integer(json, "threads", m->threads);
    px_json_integer(json, "batch", label->batch);
    px_json_integer(json, "window", m->window);
    px_json_integer(json, "arity", m->arity);
    px_json_string(json, "formulas", formulas_of(label));
    px_json_integer(json, "exponent_bits", label->of->sample.bits);
    px_json_number(json, "density", label->of->grid->density);
    px_json_integer(json, "processors", label->processors);
    px_variant_json(json, &label->of->variant);
}
