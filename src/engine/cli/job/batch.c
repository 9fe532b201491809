/* What a worker does with a piece: it reads, computes, verifies and formats batch after batch. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "cli/job/job.h"
#include "io/record/record.h"
#include "ops/subgroup.h"

/* A batch stays in the cache, and is small enough for the solver to keep its plans. A sum's is as
 * large as memory allows, since the cost of a term falls with their number. */
enum { BATCH_LIMBS = 1 << 19, SUM_LIMBS = 7 << 19, LIMBS_BESIDE = 20 };
/* Numbers keep the memory of the longest that stood in their place, until long ones add up. */
enum { LONG_LIMBS = 512, MOST_LONG_LIMBS = 1 << 22 };
/* Of the time, by default. The promise is 2%, and the last sample may overshoot. */
static const double VERIFIED_TIME = 0.015;

typedef struct {
    size_t file, line;
    size_t kept;  /* the end of its cells in `kept` */
    size_t cause; /* 1 + where `causes` tells why it is refused; or 0 */
} row;

struct px_rows {
    px_file_job *job;
    row *rows;
    size_t count, capacity;
    size_t *owners; /* for each request, its row */
    size_t owner_capacity;
    px_value *results;
    px_string kept, causes;
    size_t limbs, long_limbs;
    size_t reached; /* the end of the latest piece */
    bool begun;
    double lap;
};

static void clear_results(px_rows *b) {
    px_free(b->results);
    b->results = NULL;
}

static void clear(void *rows) {
    px_rows *b = rows;
    px_free(b->results);
    free(b->rows);
    free(b->owners);
    px_string_free(&b->kept);
    px_string_free(&b->causes);
}

px_rows *px_rows_create(px_file_job *job, px_error *error) {
    px_rows *b = px_new(sizeof *b, clear, error);
    if (b) {
        *b = (px_rows){job, .reached = SIZE_MAX};
    }
    return b;
}

/* ---- Reading ---- */

static bool refuse(px_rows *b, size_t index, const px_error *why, px_error *error) {
    if (b->rows[index].cause) {
        return true;
    }
    b->rows[index].cause = b->causes.length + 1;
    return px_string_add(&b->causes, why->message, strlen(why->message) + 1, error);
}

static size_t limbs_of(const px_request *request) {
    return mpz_size(request->k) + mpz_size(request->base.x) +
           2 * mpz_size(request->domain->modulus) + LIMBS_BESIDE;
}

static bool begin(px_rows *b, const px_request *first, px_error *error) {
    px_file_job *job = b->job;
    px_problem *problem = &job->problem;
    const px_operation *operation = problem->operation;
    const double lead = problem->workload->on_curves ? 100 : 6; /* over the reference, at a guess */
    const size_t most = operation->combines ? SUM_LIMBS / limbs_of(first) : PX_BATCH_ROWS;
    b->begun = true;
    if (!job->queue_opened) { /* from then on the queue's thread reads these */
        job->row_seconds =
            1e-6 + px_reference_seconds(problem->workload, first) / lead / job->width;
        job->batch_rows = PX_MAX(most, 1);
    }
    problem->requests = first;
    return !operation->read_handle || operation->read_handle(problem, job->args, error);
}

static bool finish_points(px_rows *b, px_error *error) {
    px_error why;
    while (!px_requests_finish(&b->job->requests, &why)) {
        if (!refuse(b, b->owners[why.culprit - 1], &why, error)) {
            return false;
        }
    }
    return true;
}

/* Takes the request that was just added for the latest row. */
static bool take_request(px_rows *b, px_error *error) {
    px_requests *requests = &b->job->requests;
    const px_problem *problem = &b->job->problem;
    const px_request *request = &requests->items[requests->count - 1];
    const size_t limbs = limbs_of(request);
    if ((!b->begun && !begin(b, request, error)) ||
        !px_make_room(&b->owners, &b->owner_capacity, requests->count, sizeof *b->owners, error)) {
        return false;
    }
    b->owners[requests->count - 1] = b->count - 1;
    b->limbs += limbs;
    b->long_limbs += limbs > LONG_LIMBS ? limbs : 0;
    if (problem->operation->check && !problem->operation->check(problem, request, error)) {
        requests->count--;
        px_error_prefix(error, "line %zu", b->rows[b->count - 1].line);
        return refuse(b, b->count - 1, error, error);
    }
    return requests->waiting < PX_WAITING_POINTS || finish_points(b, error);
}

static bool add_row(px_rows *b, px_error *error) {
    px_file_job *job = b->job;
    const px_input *input = &job->input;
    if (!px_make_room(&b->rows, &b->capacity, b->count + 1, sizeof *b->rows, error) ||
        (job->keep.count && !px_keep_row(&b->kept, &job->keep, &input->csv, error))) {
        return false;
    }
    b->rows[b->count++] = (row){input->file, input->csv.row.line, b->kept.length, 0};
    return true;
}

/* Adds the input's current row, and moves on. A bad row is only marked. */
static bool read_row(px_rows *b, px_error *error) {
    px_input *input = &b->job->input;
    px_requests *requests = &b->job->requests;
    if (px_input_failed(input) || !add_row(b, error)) {
        *error = px_input_failed(input) ? input->error : *error;
        return px_input_blame(input, input->file, error);
    }
    bool ok = input->refused ? refuse(b, b->count - 1, &input->error, error)
              : px_requests_add_row(requests, &input->csv, error) ? take_request(b, error)
              : requests->fatal ? px_input_blame(input, input->file, error)
                                : refuse(b, b->count - 1, error, error);
    px_input_next(input);
    if (input->refused && input->csv.fault == PX_BAD_EARLIER_ROW) {
        ok = ok && refuse(b, b->count - 1, &input->error, error);
        px_input_next(input);
    }
    return ok;
}

static bool is_full(const px_rows *b) {
    const size_t width = (size_t)b->job->width;
    const size_t limbs = b->limbs + (b->kept.length + b->causes.length) / sizeof(mp_limb_t);
    return b->job->problem.operation->combines
               ? limbs >= SUM_LIMBS + SUM_LIMBS / 8 /* a piece is meant to be one batch */
               : b->count >= PX_BATCH_ROWS * width ||
                     (limbs >= BATCH_LIMBS && b->count >= 2 * width);
}

/* A request of flags has no input, and so no further row. */
static bool has_row_before(const px_input *input, size_t end) {
    return input->files && (px_input_failed(input) || px_input_position(input) < end);
}

static void start_batch(px_rows *b) {
    const bool reuse = b->long_limbs < MOST_LONG_LIMBS;
    px_requests_clear(&b->job->requests, reuse);
    if (!reuse) {
        clear_results(b);
        px_workspace_clear(b->job->solver->workspace);
        b->long_limbs = 0;
    }
    b->count = b->limbs = b->kept.length = b->causes.length = 0;
}

/* Without --rejects, the earliest bad row ends the job. */
static bool check_rows(const px_rows *b, px_error *error) {
    for (const row *r = b->rows; b->causes.length && !b->job->rejects.flag; r++) {
        if (r->cause) {
            px_error_set(error, PX_BAD_INPUT, "%s", b->causes.data + r->cause - 1);
            return px_input_blame(&b->job->input, r->file, error);
        }
    }
    return true;
}

static bool refuse_outsider(void *rows, size_t index, px_error *error) {
    px_rows *b = rows;
    const size_t owner = b->owners[index];
    px_error_prefix(error, b->job->input.files ? "line %zu" : "--point", b->rows[owner].line);
    return b->job->input.files && refuse(b, owner, error, error);
}

static bool read_batch(px_rows *b, size_t end, px_error *error) {
    px_file_job *job = b->job;
    px_requests *requests = &job->requests;
    start_batch(b);
    bool ok = job->input.files || (px_requests_add_flags(requests, error) && add_row(b, error) &&
                                   take_request(b, error));
    while (ok && has_row_before(&job->input, end) && !is_full(b) &&
           (job->rejects.flag || !b->causes.length)) {
        ok = read_row(b, error);
    }
    const px_point_list points = {requests->count, requests->items, .refuse = refuse_outsider, b};
    ok = finish_points(b, error) && ok &&
         (requests->notation.subgroup != PX_SUBGROUP_CHECK ||
          px_check_subgroup(job->solver, &job->problem.method, &points, error));
    return check_rows(b, error) && ok;
}

bool px_rows_begin(px_rows *b, size_t end, px_error *error) {
    px_input *input = &b->job->input;
    bool ok = true;
    for (px_input_seek(input, 0); ok && !b->begun && has_row_before(input, end);) {
        start_batch(b);
        ok = read_row(b, error) && check_rows(b, error);
    }
    return ok;
}

/* ---- Computing ---- */

static double lap(px_rows *b, px_report *report, px_phase phase) {
    const double start = b->lap;
    b->lap = px_real_seconds();
    report->seconds[phase] += b->lap - start;
    return b->lap - start;
}

static bool blame_core(const px_rows *b, int cpu, px_error *error) {
    const px_file_job *job = b->job;
    const row *r = &b->rows[b->owners[error->culprit - 1]];
    char others[80] = "";
    if (job->width > 1) {
        snprintf(others, sizeof others, ", or on one of the %d ranks that it led", job->width - 1);
    }
    px_error_prefix(error, "on host %s, CPU %d, rank %d%s", job->world->place.host, cpu,
                    job->world->rank, others);
    if (!job->input.files) {
        return false;
    }
    px_error_prefix(
        error, job->problem.operation->combines ? "the terms from line %zu" : "line %zu", r->line);
    return px_input_blame(&job->input, r->file, error);
}

static bool compute_batch(px_rows *b, px_report *report, px_error *error) {
    px_file_job *job = b->job;
    px_requests *requests = &job->requests;
    px_problem problem = job->problem;
    problem.requests = requests->items;
    problem.terms = requests->count;
    problem.count = problem.operation->combines ? requests->count > 0 : requests->count;
    if (problem.count > px_count_of(b->results)) {
        clear_results(b);
        if (!(b->results = px_alloc_values(problem.count))) {
            return px_no_memory(error);
        }
    }
    for (size_t i = 0; b->causes.length && i < requests->count; i++) {
        if (b->rows[b->owners[i]].cause) { /* refused after it was added; it must change no sum */
            mpz_set_ui(requests->items[i].k, 0);
            requests->items[i].base.infinity = problem.workload->on_curves;
        }
    }
    problem.results = b->results;
    double seconds = lap(b, report, PX_READING);
    if (problem.count > 0 && !px_solve(job->solver, &problem, error)) {
        return false;
    }
    const int cpu = sched_getcpu();
    seconds += lap(b, report, PX_COMPUTING);
    px_verifier *verifier = &job->verifier;
    verifier->allowance += job->verifies_by_time ? VERIFIED_TIME * seconds : 0;
    const size_t before = verifier->verified;
    const bool ok = px_verify(verifier, job->solver, &problem, error);
    report->tally.verified += verifier->verified - before;
    lap(b, report, PX_VERIFYING);
    return ok || (error->status == PX_WRONG && error->culprit && blame_core(b, cpu, error));
}

/* ---- Formatting ---- */

/* The line has a column of its own. */
static const char *cause_of(const px_rows *b, const row *r) {
    const char *text = b->causes.data + r->cause - 1;
    return strncmp(text, "line ", 5) == 0 ? text + strcspn(text, ",:") + 2 : text;
}

static bool write_rejects(px_string *out, const px_rows *b, px_report *report, px_error *error) {
    PX_AT_EXIT(px_buffer_close) px_buffer text;
    bool ok = px_buffer_open(&text, error);
    for (const row *r = b->rows; ok && r < b->rows + b->count; r++) {
        if (r->cause) {
            rewind(text.out);
            px_write_cell(text.out, px_file_label(px_input_path(&b->job->input, r->file)));
            fprintf(text.out, ",%zu", r->line);
            px_write_cell(text.out, cause_of(b, r));
            fputc('\n', text.out);
            ok = (fflush(text.out) == 0 || px_no_memory(error)) &&
                 px_string_add(out, text.bytes + 1, text.length - 1, error);
            report->tally.rejected++;
        }
    }
    return ok;
}

static bool write_answers(px_string *out, const px_rows *b, px_error *error) {
    const px_requests *requests = &b->job->requests;
    const bool two_cells = px_has_two_cells(b->job);
    bool ok = true;
    for (size_t i = 0, item = 0, kept = 0; ok && i < b->count; kept = b->rows[i++].kept) {
        const row *r = &b->rows[i];
        const char *word = r->cause                                 ? "error"
                           : two_cells && b->results[item].infinity ? "infinity"
                                                                    : NULL;
        ok = (r->kept == kept || px_string_add(out, b->kept.data + kept, r->kept - kept, error)) &&
             (word ? px_string_add(out, word, strlen(word), error) &&
                         px_string_add(out, two_cells ? ",\n" : "\n", 1 + two_cells, error)
                   : px_value_write(out, &b->results[item], requests->items[item].domain,
                                    requests->format, '\n', error));
        item += item < requests->count && b->owners[item] == i;
    }
    return ok;
}

static bool add_value(px_string *sum, px_value *value, const px_domain *domain, px_error *error) {
    PX_VALUE(earlier);
    if (sum->length) {
        px_unflatten(&earlier, domain, (mp_limb_t *)sum->data);
        px_value_combine(value, domain, value, &earlier);
    }
    const size_t bytes = px_flat_limbs(domain) * sizeof(mp_limb_t);
    const bool ok = px_make_room(&sum->data, &sum->capacity, bytes, 1, error);
    if (ok) {
        px_flatten((mp_limb_t *)sum->data, domain, value);
        sum->length = bytes;
    }
    return ok;
}

bool px_add_sums(px_string *sum, const px_string *part, const px_domain *domain, px_error *error) {
    if (part->length == 0) {
        return true;
    }
    PX_VALUE(value);
    px_unflatten(&value, domain, (const mp_limb_t *)part->data);
    return add_value(sum, &value, domain, error);
}

bool px_rows_compute(px_rows *b, size_t first, size_t end, px_report *report, px_string *answers,
                     px_string *rejects, px_error *error) {
    px_file_job *job = b->job;
    px_input *input = &job->input;
    b->lap = px_real_seconds();
    if (input->files && first != b->reached) {
        px_input_seek(input, first);
    }
    bool ok = true;
    do {
        ok = read_batch(b, end, error) && compute_batch(b, report, error) &&
             (job->problem.operation->combines
                  ? job->requests.count == 0 ||
                        add_value(answers, b->results, &job->requests.first, error)
                  : write_answers(answers, b, error)) &&
             (!b->causes.length || write_rejects(rejects, b, report, error));
        report->tally.rows += b->count;
        lap(b, report, PX_WRITING);
        px_cancel_poll(&job->solver->world->cancel);
    } while (ok && has_row_before(input, end) && (ok = px_solver_goes_on(job->solver, error)));
    b->reached = ok ? end : SIZE_MAX;
    report->answers = answers->length;
    report->rejects = rejects->length;
    report->ended = input->ended || !input->files;
    report->digest = input->csv.digest;
    return ok;
}
