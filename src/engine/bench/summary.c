#include "bench/summary.h"

#include <stdlib.h>

#include "io/console.h"

static bool same_but_for_numbers(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, "0123456789");
        b += strspn(b, "0123456789");
        if (*a != *b || !*a) {
            return *a == *b;
        }
    }
}

void px_summary_skip(px_summary *summary, const px_case *c, const px_method *method,
                     const px_error *reason) {
    for (px_skip_group *skip = summary->skips; skip < summary->skips + PX_REASONS_SHOWN; skip++) {
        if (skip->count == 0) {
            *skip = (px_skip_group){.method = *method, .reason = *reason};
            px_name_copy(skip->name, c->name);
        }
        if (same_but_for_numbers(skip->reason.message, reason->message)) {
            skip->count++;
            return;
        }
    }
    summary->other_skips++;
}

static void print_skips(const px_summary *summary) {
    for (size_t i = 0; i < PX_REASONS_SHOWN && summary->skips[i].count > 0; i++) {
        const px_skip_group *skip = &summary->skips[i];
        char more[48] = "";
        if (skip->count > 1) {
            snprintf(more, sizeof more, " and %zu like it", skip->count - 1);
        }
        px_say("skipped %s on %dx%d for %s%s: %s", px_label_method(&skip->method).text,
               skip->method.ranks, skip->method.threads, skip->name, more, skip->reason.message);
    }
    if (summary->other_skips) {
        px_say("skipped %zu more combinations for other reasons", summary->other_skips);
    }
}

/* One threaded kernel against the best serial one, at one size. */
typedef struct px_kernel_result {
    px_method method;
    size_t bits;
    bool won;
} kernel_result;

static void note_kernel_result(px_summary *summary, const px_entry *entry) {
    if (px_make_room(&summary->results, &summary->result_room, summary->result_count + 1,
                     sizeof(kernel_result), &(px_error){0})) {
        summary->results[summary->result_count++] =
            (kernel_result){entry->label.method, px_domain_bits(&entry->label.of->sample.domain),
                            entry->over_serial.low > 1};
    }
}

void px_summary_add(px_summary *summary, px_contest *contest) {
    summary->workload = contest->of->grid->workload;
    px_contest_compare(contest);
    px_progress_clear();
    px_print_table(contest);
    fflush(stdout);
    for (size_t i = 0; summary->workload->no_exponent && i < contest->count; i++) {
        const px_entry *entry = &contest->entries[i];
        if (!entry->library && entry->label.method.threads > 1 && entry->label.processors > 1 &&
            strcmp(entry->timing, "measured") == 0) {
            note_kernel_result(summary, entry);
        }
    }
}

static bool same_kernel(const px_method *a, const px_method *b) {
    return strcmp(a->kernel, b->kernel) == 0 && a->threads == b->threads && a->arity == b->arity;
}

/* The least size from which the kernel won at every size. It is printed at its first result. */
static void print_crossover(const px_summary *summary, const kernel_result *own) {
    const kernel_result *end = summary->results + summary->result_count;
    size_t lost = 0;
    size_t since = SIZE_MAX;
    for (const kernel_result *r = summary->results; r < end; r++) {
        if (same_kernel(&r->method, &own->method)) {
            if (r < own) {
                return;
            }
            lost = r->won ? lost : PX_MAX(lost, r->bits);
        }
    }
    for (const kernel_result *r = own; r < end; r++) {
        if (same_kernel(&r->method, &own->method) && r->bits > lost) {
            since = PX_MIN(since, r->bits);
        }
    }
    printf("  %s on %d threads: ", px_label_kernel(&own->method).text, own->method.threads);
    printf(since == SIZE_MAX ? "not at these sizes\n" : "%zu bits\n", since);
}

static void print_crossovers(const px_summary *summary) {
    puts(summary->results
             ? "\nThe crossover, from which a kernel's whole interval beats the best serial one:"
             : "\nNo crossover: no threaded kernel was measured with a core for each thread. Try "
               "--threads 1,2 --kernel all.");
    for (size_t i = 0; summary->results && i < summary->result_count; i++) {
        print_crossover(summary, &summary->results[i]);
    }
}

void px_summary_finish(px_summary *summary) {
    px_progress_clear();
    if (summary->workload) {
        px_print_legend(summary->workload);
        if (summary->workload->no_exponent) {
            print_crossovers(summary);
        }
        fflush(stdout);
    }
    print_skips(summary);
    free(summary->results);
}
