#include "bench/summary.h"

#include <math.h>
#include <stdlib.h>

#include "io/console.h"
#include "io/text.h"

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
            snprintf(skip->what, sizeof skip->what, "%s on %dx%d for %s",
                     px_label_method(method).text, method->ranks, method->threads, c->name);
            skip->reason = *reason;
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
        px_say("skipped %s%s: %s", skip->what, more, skip->reason.message);
    }
    if (summary->other_skips) {
        px_say("skipped %zu more combinations for other reasons", summary->other_skips);
    }
}

typedef struct {
    int label_width;
    bool products; /* modmul has efficiency and a model, and no chain */
    bool batched;
    const char *library; /* the name of the one that all rows are compared with, or "fastest" */
} layout;

/* Only the kernel and its arity, which are all that a modular multiplication has. */
static px_method_label label_kernel(const px_method *method) {
    px_method kernel = {.arity = method->arity};
    px_name_copy(kernel.kernel, method->kernel);
    return px_label_method(&kernel);
}

static px_method_label label_of(const px_entry *row, const layout *shape) {
    px_method_label label = (shape->products ? label_kernel : px_label_method)(&row->label.method);
    if (row->library) {
        snprintf(label.text, sizeof label.text, "%s (%s-time)", row->library->name,
                 row->routine.constant_time ? "constant" : "variable");
    }
    return label;
}

static px_figure figure(double value, int decimals, const char *unit) {
    px_figure made = {"-"};
    if (isfinite(value)) {
        snprintf(made.text, sizeof made.text, "%.*f%s", decimals, value, unit);
    }
    return made;
}

static void print_heading(const px_contest *contest, const layout *shape) {
    const px_workload *workload = contest->of->grid->workload;
    printf("\n%s, %s%s", workload->name, contest->of->name, workload->on_curves ? "" : " bits");
    if (shape->batched) {
        printf(", batches of %zu", contest->batch);
    }
    const px_variant *variant = &contest->of->variant;
    fputs(variant->distinct_moduli ? ", distinct moduli" : "", stdout);
    fputs(variant->special_modulus ? ", special modulus" : "", stdout);
    fputs(variant->shared_base ? ", shared base" : "", stdout);
    if (variant->subgroup) {
        printf(", subgroup %s", px_subgroup_words[variant->subgroup]);
    }
    if (variant->exponent) {
        printf(variant->exponent == PX_PRIVATE_EXPONENT ? ", private exponent" : ", exponent %zu",
               variant->exponent);
    }
    if (variant->operation->size.words) {
        fputs(", ", stdout);
        printf(variant->operation->size.words, variant->size);
    }
    printf("%s%s", variant->prepared ? ", prepared" : "", variant->local ? ", rank-local" : "");
    printf(": %zu round%s, stopped by %s\n", contest->rounds, contest->rounds == 1 ? "" : "s",
           contest->stopped_by);
    char library[3 + PX_NAME_SIZE];
    snprintf(library, sizeof library, "vs %s", shape->library);
    printf("  %-*s %6s %4s %9s %7s %9s %10s", shape->label_width, "method", "RxT", "used", "median",
           "95% +-", "vs serial", library);
    if (shape->products) {
        printf(" %10s %6s", "efficiency", "model");
    } else {
        printf(" %5s", "chain");
    }
    puts(shape->batched ? "   per sec  timing" : "  timing");
}

static void print_row(const px_entry *row, const layout *shape) {
    const px_estimate *time = &row->time;
    const double spread = fmax(time->high - time->median, time->median - time->low) / time->median;
    const int library_width = 3 + (int)strlen(shape->library);
    char offered[32];
    snprintf(offered, sizeof offered, "%dx%d", PX_MAX(row->label.method.ranks, 1),
             PX_MAX(row->label.method.threads, 1));
    printf("%c %-*s %6s %4d %9s %7s %9s %*s", row->chosen ? '*' : ' ', shape->label_width,
           label_of(row, shape).text, offered, row->label.processors,
           px_duration(time->median).text, figure(100 * spread, 1, "%").text,
           figure(row->over_serial.median, 2, "x").text, PX_MAX(library_width, 10),
           figure(row->over_library.median, 2, "x").text);
    if (shape->products) {
        const double efficiency = row->over_serial.median / PX_MAX(row->label.processors, 1);
        printf(" %10s %6s", figure(100 * efficiency, 0, "%").text,
               figure(row->label.model.serial / row->label.model.path, 2, "x").text);
    } else {
        printf(" %5s", figure(100 * row->chain_share.median, 0, "%").text);
    }
    if (shape->batched) {
        printf(" %9s", figure(1 / time->median, time->median > 0.01 ? 2 : 0, "").text);
    }
    printf("  %s\n", row->timing);
}

static const char *library_name(const px_contest *contest) {
    const px_library *only = NULL;
    for (size_t i = 0; i < contest->count; i++) {
        const px_entry *fastest = contest->entries[i].fastest_library;
        if (fastest && only && fastest->library != only) {
            return "fastest";
        }
        only = fastest ? fastest->library : only;
    }
    return only ? only->name : "library";
}

static void print_notes(const px_entry *row) {
    const px_method *m = &row->label.method;
    const px_candidate *candidate = px_entry_candidate(row);
    char note[300] = "";
    if (row->call && candidate->type->note) {
        candidate->type->note(candidate, note, sizeof note);
    }
    if (row->strayed_samples > 0) {
        printf("  On %dx%d: %s%sits race ran another method in %zu of the samples\n", m->ranks,
               m->threads, note, *note ? "; " : "", row->strayed_samples);
    } else if (*note) {
        printf("  On %dx%d: %s\n", m->ranks, m->threads, note);
    } else if (row->library && row->fastest_library == row) {
        printf("  The fastest installed library on %dx%d is %s %s, by %s%s.\n", m->ranks,
               m->threads, row->library->name, row->library->version, row->routine.name,
               row->routine.x_only ? ", which gives only x" : "");
    }
}

static void print_table(const px_contest *contest) {
    layout shape = {(int)strlen("method"), contest->of->grid->workload->no_exponent,
                    contest->batch > 1, library_name(contest)};
    for (size_t i = 0; i < contest->count; i++) {
        const int width = (int)strlen(label_of(&contest->entries[i], &shape).text);
        shape.label_width = PX_MAX(shape.label_width, width);
    }
    print_heading(contest, &shape);
    for (size_t i = 0; i < contest->count; i++) {
        print_row(&contest->entries[i], &shape);
    }
    for (size_t i = 0; i < contest->count; i++) {
        print_notes(&contest->entries[i]);
    }
}

static void print_legend(const px_workload *workload) {
    puts(
        "\n* auto's choice. RxT: ranks x threads offered; used: threads that worked. Times are per "
        "request.");
    if (workload->no_exponent) {
        puts(
            "vs serial: speedup over the best serial kernel; efficiency: that speedup per thread.\n"
            "model: the speedup by counted critical path, not a measurement; go by it where cores "
            "are lacking.");
    } else {
        puts("vs serial: speedup over the same kernel and recoding on one core (a threaded kernel: "
             "the best serial one).\n"
             "chain: the share of the limit, which is the bare chain of squarings or doublings.");
    }
    puts("The other speedup is over the fastest installed library: on one core, or for a batch on "
         "as many.\n"
         "parexp is not constant-time.");
}

/* One threaded kernel against the best serial one, at one size. */
typedef struct px_kernel_result {
    px_method_label kernel;
    int threads;
    size_t bits;
    size_t first; /* the index of the kernel's first result */
    size_t lost;  /* in that one: the greatest size at which it did not win, or 0 */
} kernel_result;

static void note_kernel_result(px_summary *summary, const px_entry *entry) {
    if (!px_make_room(&summary->results, &summary->result_room, summary->result_count + 1,
                      sizeof(kernel_result), &(px_error){0})) {
        return;
    }
    kernel_result *own = &summary->results[summary->result_count++];
    *own = (kernel_result){label_kernel(&entry->label.method), entry->label.method.threads,
                           .bits = px_domain_bits(&entry->label.of->sample.domain)};
    kernel_result *first = summary->results;
    while (strcmp(first->kernel.text, own->kernel.text) != 0 || first->threads != own->threads) {
        first++;
    }
    own->first = (size_t)(first - summary->results);
    first->lost = entry->over_serial.low > 1 ? first->lost : PX_MAX(first->lost, own->bits);
}

void px_summary_add(px_summary *summary, px_contest *contest) {
    summary->workload = contest->of->grid->workload;
    px_contest_compare(contest);
    px_progress_clear();
    print_table(contest);
    fflush(stdout);
    for (size_t i = 0; summary->workload->no_exponent && i < contest->count; i++) {
        const px_entry *entry = &contest->entries[i];
        if (!entry->library && entry->label.method.threads > 1 && entry->label.processors > 1 &&
            strcmp(entry->timing, "measured") == 0) {
            note_kernel_result(summary, entry);
        }
    }
}

/* For each kernel, the least size from which it won at every size. */
static void print_crossovers(const kernel_result *results, size_t count) {
    puts(count ? "\nThe crossover, from which a kernel's whole interval beats the best serial one:"
               : "\nNo crossover: no threaded kernel was measured with a core for each thread. Try "
                 "--threads 1,2 --kernel all.");
    for (size_t i = 0; i < count; i++) {
        size_t since = SIZE_MAX;
        for (const kernel_result *r = results; r < results + count; r++) {
            since = r->first == i && r->bits > results[i].lost ? PX_MIN(since, r->bits) : since;
        }
        if (results[i].first == i) {
            printf("  %s on %d threads: ", results[i].kernel.text, results[i].threads);
            printf(since == SIZE_MAX ? "not at these sizes\n" : "%zu bits\n", since);
        }
    }
}

void px_summary_finish(px_summary *summary) {
    px_progress_clear();
    if (summary->workload) {
        print_legend(summary->workload);
        if (summary->workload->no_exponent) {
            print_crossovers(summary->results, summary->result_count);
        }
        fflush(stdout);
    }
    print_skips(summary);
    free(summary->results);
}
