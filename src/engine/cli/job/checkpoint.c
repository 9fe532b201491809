/* FILE.parts/checkpoint: how far the drafts are whole and on the disk, and for which job. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/job/job.h"
#include "io/console.h"

typedef struct {
    uint64_t command;
    uint64_t input;    /* the digest of all of it; 0 if only that of the reach counts */
    px_reach reach;    /* of its sum, only the length counts */
    uint64_t checksum; /* of the sum that follows, and of all the above */
} record;

typedef struct {
    char text[PATH_MAX + 16];
} path;

static path path_of(const px_file_job *job, const char *name) {
    path joined;
    snprintf(joined.text, sizeof joined.text, "%s/%s", job->answers->parts, name);
    return joined;
}

static uint64_t digest_text(const char *text, uint64_t key) {
    return px_digest(text, strlen(text), key);
}

/* Covers what decides the answers, in any order. Ranks and methods may change between launches. */
static uint64_t digest_command(const px_file_job *job, const px_row_counts *tally) {
    static const char *const others[] = {"keep", "hex", "seed", "subgroup", "factors", NULL};
    const px_requests *requests = &job->requests;
    uint64_t digest = digest_text(requests->workload->name, requests->format);
    digest = digest_text(job->problem.operation->combines ? PX_VERSION " sum" : PX_VERSION, digest);
    for (size_t i = 0; others[i]; i++) {
        const char *value = px_arg(job->args, others[i]);
        digest = value ? digest_text(value, digest) : digest + 1;
    }
    for (size_t i = 0; requests->columns[i].name; i++) {
        digest = requests->flags[i] ? digest_text(requests->flags[i], digest) : digest + 1;
    }
    const px_domain *first = &requests->first; /* a curve file may have been edited */
    const mpz_srcptr numbers[] = {first->modulus, first->a, first->b, first->gx, first->gy};
    for (size_t i = 0;
         tally->rows > tally->rejected && requests->has_first && i < PX_COUNT(numbers); i++) {
        digest =
            px_digest(mpz_limbs_read(numbers[i]), mpz_size(numbers[i]) * sizeof(mp_limb_t), digest);
    }
    return digest_text(tally->rejected && job->rejects.name ? job->rejects.name : "", digest);
}

static uint64_t checksum_of(const record *r, const px_string *sum) {
    return px_digest(sum->length ? sum->data : "", sum->length,
                     px_digest(r, offsetof(record, checksum), 0));
}

bool px_checkpoint_save(px_file_job *job, const px_reach *reach, bool mendable, px_error *error) {
    if (!px_output_is_ours(job->answers, error) || !px_output_sync(&job->rejects, error) ||
        (!job->plan.direct && reach->answers && !px_output_sync(job->answers, error))) {
        return false;
    }
    record r = {digest_command(job, &reach->tally), mendable ? 0 : job->input.digest,
                .reach = *reach};
    r.checksum = checksum_of(&r, &reach->sum);
    const path next = path_of(job, "next");
    FILE *file = fopen(next.text, "wbe");
    bool ok = file && fwrite(&r, sizeof r, 1, file) == 1 &&
              (!reach->sum.length || fwrite(reach->sum.data, reach->sum.length, 1, file) == 1) &&
              fflush(file) == 0 && (fdatasync(fileno(file)) == 0 || errno == EINVAL);
    ok = file && fclose(file) == 0 && ok && rename(next.text, path_of(job, "checkpoint").text) == 0;
    if (!ok) {
        px_error_set(error, PX_FAILED, "cannot write to %s (%s); make room, and run it again",
                     job->answers->parts, strerror(errno));
        unlink(next.text);
        return false;
    }
    job->answers->keep = job->rejects.keep = true;
    return true;
}

void px_checkpoint_remove(px_file_job *job) {
    if (px_output_is_ours(job->answers, &(px_error){0})) {
        unlink(path_of(job, "checkpoint").text);
        unlink(path_of(job, "next").text);
    }
}

static bool read_record(record *r, px_string *sum, FILE *file) {
    if (fread(r, sizeof *r, 1, file) != 1 || r->reach.sum.length > PX_MAX_BITS ||
        !px_make_room(&sum->data, &sum->capacity, r->reach.sum.length + 1, 1, &(px_error){0})) {
        return false;
    }
    sum->length = fread(sum->data, 1, r->reach.sum.length, file);
    return r->checksum == checksum_of(r, sum);
}

static bool reaches(const px_output *output, size_t bytes) {
    struct stat draft;
    return output->file < 0 || (fstat(output->file, &draft) == 0 && (size_t)draft.st_size >= bytes);
}

static bool refuse(const px_file_job *job, const char *what, px_error *error) {
    return px_bad_input(
        error,
        "%s holds unfinished work, but the %s changed since; go back to the earlier "
        "one, or remove that folder to start again",
        job->answers->parts, what);
}

static bool check_job(px_file_job *job, const record *r, px_error *error) {
    px_input *input = &job->input;
    if (!input->files) {
        return refuse(job, "command", error);
    }
    if (!job->plan.scans && !px_rows_begin(job->rows, r->reach.position, error)) {
        return false;
    }
    const bool whole = r->input && job->plan.scans; /* is compared, not only what was done */
    if (!whole) {
        px_input_seek(input, r->reach.position);
        if (px_input_failed(input)) {
            *error = input->error;
            return px_input_blame(input, input->file, error);
        }
    }
    if (whole ? r->input != input->digest : r->reach.digest != input->csv.digest) {
        return refuse(job, "input", error);
    }
    return r->command == digest_command(job, &r->reach.tally) ||
           refuse(job, "command or its first row", error);
}

bool px_checkpoint_load(px_file_job *job, px_error *error) {
    PX_FILE file = job->plan.resumable ? fopen(path_of(job, "checkpoint").text, "rbe") : NULL;
    record r = {0};
    px_reach *reach = &job->reach;
    const bool read = file && read_record(&r, &reach->sum, file);
    if (read && !check_job(job, &r, error)) {
        return false;
    }
    if (read && reaches(job->answers, r.reach.answers) &&
        (!r.reach.tally.rejected || reaches(&job->rejects, r.reach.rejects))) {
        r.reach.sum = reach->sum;
        *reach = r.reach;
        job->rejects.keep |= reach->tally.rejected > 0;
        px_say("going on after %s rows", px_with_commas(reach->tally.rows).text);
        return reach->tally.rejected || px_output_restart(&job->rejects, error);
    }
    if (file) {
        px_say("warning: %s is damaged, so the job starts again", job->answers->parts);
        px_checkpoint_remove(job);
    }
    reach->sum.length = 0;
    return (!read || job->plan.scans ||
            px_fail(error, PX_FAILED, "the start of the input is gone by now; run it again")) &&
           px_output_restart(job->answers, error) && px_output_restart(&job->rejects, error);
}
