#include "cli/bench/summary.h"

#include <stdlib.h>
#include <string.h>

#include "cli/axes.h"
#include "io/console.h"
#include "io/text.h"

enum { MAX_REASONS_SHOWN = 20 };

/* The combinations that were skipped for one reason, whatever the numbers in it. */
struct px_skip {
    px_skip *next;
    size_t count;
    char name[PX_NAME_SIZE];
    px_method method;
    char reason[];
};

/* One threaded kernel against the best serial one, at one size. */
struct px_kernel_result {
    px_kernel_result *next;
    px_method method;
    size_t bits;
    bool won;
};

static bool same_but_for_numbers(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, "0123456789");
        b += strspn(b, "0123456789");
        if (*a != *b || !*a) {
            return *a == *b;
        }
    }
}

void px_summary_skipped(void *context, const char *name, const px_method *method,
                        const char *reason) {
    px_skip **link = &((px_summary *)context)->skips;
    while (*link && !same_but_for_numbers((*link)->reason, reason)) {
        link = &(*link)->next;
    }
    if (!*link) {
        const size_t size = strlen(reason) + 1;
        *link = calloc(1, sizeof **link + size);
        if (!*link) {
            px_say("skipped: %s", reason);
            return;
        }
        snprintf((*link)->name, sizeof(*link)->name, "%s", name);
        (*link)->method = *method;
        memcpy((*link)->reason, reason, size);
    }
    (*link)->count++;
}

static void finish_skips(px_summary *summary) {
    size_t unshown = 0;
    for (size_t shown = 0; summary->skips; shown++) {
        px_skip *skip = summary->skips;
        char more[48] = "";
        if (skip->count > 1) {
            snprintf(more, sizeof more, " and %zu like it", skip->count - 1);
        }
        if (shown < MAX_REASONS_SHOWN) {
            px_say("skipped %s on %dx%d for %s%s: %s", px_label_method(&skip->method).text,
                   skip->method.ranks, skip->method.threads, skip->name, more, skip->reason);
        } else {
            unshown += skip->count;
        }
        summary->skips = skip->next;
        free(skip);
    }
    if (unshown) {
        px_say("skipped %zu more combinations for other reasons", unshown);
    }
}

static void note_kernel_results(px_summary *summary, const px_bench_table *table) {
    px_kernel_result **link = &summary->kernel_results;
    while (*link) {
        link = &(*link)->next;
    }
    for (const px_bench_row *row = table->rows; row < table->rows + table->row_count; row++) {
        if (!row->library && row->method.threads > 1 && row->processors > 1 &&
            strcmp(row->timing, "measured") == 0 && (*link = malloc(sizeof **link))) {
            **link = (px_kernel_result){.method = row->method,
                                        .bits = strtoul(table->name, NULL, 10),
                                        .won = row->over_serial.low > 1};
            link = &(*link)->next;
        }
    }
}

void px_summary_table(void *context, const px_bench_table *table) {
    px_summary *summary = context;
    px_progress_clear();
    px_print_table(summary->workload, table);
    fflush(stdout);
    summary->tables++;
    if (summary->workload->no_exponent) {
        note_kernel_results(summary, table);
    }
}

void px_summary_missing(void *context, const px_optional_library *library) {
    (void)context;
    px_progress_clear();
    px_say("note: %s is not installed, and is a stronger library for %s on this processor; `make "
           "peers` builds it",
           library->name, library->best_at);
}

static void print_value(const char *name, const px_value *value, bool is_point) {
    if (value->infinity) {
        fprintf(stderr, "  %-9s infinity\n", name);
    } else {
        gmp_fprintf(stderr, is_point ? "  %-9s %#Zx,%#Zx\n" : "  %-9s %#Zx\n", name, value->x,
                    value->y);
    }
}

void px_summary_wrong(void *context, const px_wrong_result *wrong) {
    (void)context;
    const px_operand *operands = wrong->workload->operands;
    const px_request *request = wrong->request;
    const bool on_curve = wrong->workload->on_curves;
    px_progress_clear();
    if (wrong->terms > 1) {
        px_say("a result for %zu terms is wrong; the first term is:", wrong->terms);
    } else {
        px_say("a result for this input is wrong:");
    }
    print_value(operands[on_curve ? 2 : 0].name, &request->base, on_curve);
    gmp_fprintf(stderr, "  %-9s %#Zx\n", operands[1].name, request->k);
    if (on_curve) {
        fprintf(stderr, "  %-9s %s\n", "curve", request->domain->name);
    } else {
        gmp_fprintf(stderr, "  %-9s %#Zx\n", "modulus", request->domain->modulus);
    }
    if (wrong->repeat > 1) {
        fprintf(stderr, "  %-9s %zu times, each result being the next base\n", "repeated",
                wrong->repeat);
    }
    print_value("expected", wrong->expected, on_curve);
    if (wrong->found) {
        print_value("found", wrong->found, on_curve);
    } else {
        fprintf(stderr, "  %-9s no result: it reported an error\n", "found");
    }
}

static bool same_kernel(const px_method *a, const px_method *b) {
    return strcmp(a->kernel, b->kernel) == 0 && a->threads == b->threads && a->arity == b->arity;
}

/* The least size from which the kernel won at every size; 0 if it lost at the largest. */
static size_t crossover(const px_kernel_result *kernel_results, const px_method *method) {
    size_t lost = 0;
    size_t since = 0;
    for (const px_kernel_result *c = kernel_results; c; c = c->next) {
        if (same_kernel(&c->method, method) && !c->won) {
            lost = PX_MAX(lost, c->bits);
        }
    }
    for (const px_kernel_result *c = kernel_results; c; c = c->next) {
        if (same_kernel(&c->method, method) && c->bits > lost && (!since || c->bits < since)) {
            since = c->bits;
        }
    }
    return since;
}

static void forget_kernel(px_summary *summary, const px_method *method) {
    for (px_kernel_result **link = &summary->kernel_results; *link;) {
        px_kernel_result *result = *link;
        if (same_kernel(&result->method, method)) {
            *link = result->next;
            free(result);
        } else {
            link = &result->next;
        }
    }
}

static void finish_crossovers(px_summary *summary) {
    puts(summary->kernel_results
             ? "\nThe crossover, from which a kernel's whole interval beats the best serial one:"
             : "\nNo crossover: no threaded kernel was measured with a core for each thread. Try "
               "--threads 1,2 --kernel all.");
    while (summary->kernel_results) {
        const px_method method = summary->kernel_results->method;
        const size_t bits = crossover(summary->kernel_results, &method);
        printf("  %s on %d threads: ", px_label_kernel(&method).text, method.threads);
        if (bits) {
            printf("%zu bits\n", bits);
        } else {
            puts("not at these sizes");
        }
        forget_kernel(summary, &method);
    }
}

void px_summary_finish(px_summary *summary) {
    px_progress_clear();
    if (summary->tables) {
        px_print_legend(summary->workload);
        if (summary->workload->no_exponent) {
            finish_crossovers(summary);
        }
        fflush(stdout);
    }
    finish_skips(summary);
}
