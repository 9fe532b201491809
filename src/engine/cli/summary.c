#include "cli/summary.h"

#include <stdlib.h>
#include <string.h>

#include "cli/axes.h"
#include "cli/console.h"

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
struct px_contest {
    px_contest *next;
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

static void note_contests(px_summary *summary, const px_bench_table *table) {
    px_contest **link = &summary->contests;
    while (*link) {
        link = &(*link)->next;
    }
    for (const px_bench_row *row = table->rows; row < table->rows + table->row_count; row++) {
        if (row->method.threads > 1 && row->processors > 1 &&
            strcmp(row->timing, "measured") == 0 && (*link = malloc(sizeof **link))) {
            **link = (px_contest){.method = row->method,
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
    if (summary->workload == PX_MODMUL) {
        note_contests(summary, table);
    }
}

static bool same_kernel(const px_method *a, const px_method *b) {
    return strcmp(a->kernel, b->kernel) == 0 && a->threads == b->threads && a->arity == b->arity;
}

/* The least size from which the kernel won every contest; 0 if it lost at the largest. */
static size_t crossover(const px_contest *contests, const px_method *method) {
    size_t lost = 0;
    size_t since = 0;
    for (const px_contest *c = contests; c; c = c->next) {
        if (same_kernel(&c->method, method) && !c->won) {
            lost = PX_MAX(lost, c->bits);
        }
    }
    for (const px_contest *c = contests; c; c = c->next) {
        if (same_kernel(&c->method, method) && c->bits > lost && (!since || c->bits < since)) {
            since = c->bits;
        }
    }
    return since;
}

static void forget_kernel(px_summary *summary, const px_method *method) {
    for (px_contest **link = &summary->contests; *link;) {
        px_contest *contest = *link;
        if (same_kernel(&contest->method, method)) {
            *link = contest->next;
            free(contest);
        } else {
            link = &contest->next;
        }
    }
}

static void finish_contests(px_summary *summary) {
    puts(summary->contests
             ? "\nThe crossover, from which a kernel's whole interval beats the best serial one:"
             : "\nNo crossover: no threaded kernel was measured with a core for each thread. Try "
               "--threads 1,2 --kernel all.");
    while (summary->contests) {
        const px_method method = summary->contests->method;
        const size_t bits = crossover(summary->contests, &method);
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
        if (summary->workload == PX_MODMUL) {
            finish_contests(summary);
        }
        fflush(stdout);
    }
    finish_skips(summary);
}
