/* Setting a job up on its ranks, and bringing it to an end. */
#include "cli/job/job.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/console.h"
#include "io/record/record.h"

/* Less input than this, with its answers to a stream, is simply read by rank 0. With fewer lines
 * for each rank than this, the rows may have to be split. */
enum { SMALL_BYTES = 1 << 20, FEWEST_LINES = 16 };
/* After a bad row, less work than this is not worth a folder that is left behind. */
enum { WORTHWHILE_ROWS = 10000 };
static const double WORTHWHILE_SECONDS = 10;
/* What a rank may spend beyond its share of the time, so that it verifies at least one row. */
static const double GRACE_SECONDS = 0.025;

static bool is_large(const px_file_job *job) {
    return job->input.bytes >= SMALL_BYTES;
}

/* Whether the ranks that the method names can each compute their own rows. */
static bool lets_spread(const px_method *method, const px_world *world) {
    const int ranks = method->ranks ? method->ranks : world->size;
    return ranks > 1 && ranks <= world->size && !world->simulated && method->cut_count == 0 &&
           (!*method->schedule || strcmp(method->schedule, "per-request") == 0);
}

static bool open_files(px_file_job *job, px_error *error) {
    const char *rejects = px_arg(job->args, "rejects");
    const bool ok = (!rejects || px_output_open(&job->rejects, "rejects", rejects, error)) &&
                    px_requests_open(&job->requests, job->args, error) &&
                    px_input_list(&job->input, job->args, error);
    job->plan.resumable = job->answers->file >= 0;
    if (!job->plan.resumable) {
        px_output_withhold(job->answers, job->input.regular);
    }
    job->plan.scans = job->input.regular && (job->plan.resumable || is_large(job));
    job->plan.spread = job->plan.scans && lets_spread(&job->problem.method, job->world);
    return ok;
}

/* Collective. The job is spread only if every rank can read what rank 0 can. */
static bool scan(px_file_job *job, px_error *error) {
    const px_world *world = job->world;
    const int ranks = job->problem.method.ranks ? job->problem.method.ranks : world->size;
    const px_world alone = {.size = 1};
    px_error why;
    if (job->plan.spread) {
        job->plan.spread =
            px_input_share(&job->input, world, &why) &&
            px_world_agree(
                world, world->rank == 0 || px_requests_open(&job->requests, job->args, &why), &why);
        if (!job->plan.spread && world->rank == 0 && is_large(job)) {
            px_say("warning: rank 0 reads every row, which a shared disk would spare it: %s",
                   why.message);
        }
    }
    const bool ok = !job->plan.scans || (!job->plan.spread && world->rank != 0) ||
                    px_input_scan(&job->input, job->plan.spread ? world : &alone, error);
    job->plan.spread &= job->input.lines >= (size_t)FEWEST_LINES * (size_t)ranks;
    job->plan.workers = job->plan.spread ? ranks : 1;
    job->width = job->plan.spread ? 1 : PX_MIN(ranks, world->size);
    job->problem.method.ranks = job->plan.spread ? 0 : job->problem.method.ranks;
    return ok;
}

/* Collective. A file of the same name on a node's own disk has another inode or time. */
static void share_draft(px_file_job *job) {
    const px_world *world = job->world;
    px_output *answers = job->answers;
    struct {
        char path[PATH_MAX];
        px_stamp stamp;
        ino_t inode;
    } draft = {0};
    struct stat file = {0};
    if (world->rank == 0 && fstat(answers->file, &file) == 0) {
        memcpy(draft.path, answers->draft, PATH_MAX);
        draft.stamp = px_stamp_of(&file);
        draft.inode = file.st_ino;
    }
    px_world_broadcast(world, &draft, sizeof draft);
    if (world->rank != 0) {
        signal(SIGXFSZ, SIG_IGN); /* so that the write fails, not the process */
        *answers = (px_output){"output", px_arg(job->args, "output"),
                               .file = open(draft.path, O_WRONLY | O_NOFOLLOW | O_CLOEXEC)};
    }
    px_error why;
    const bool sees = (fstat(answers->file, &file) == 0 && file.st_ino == draft.inode &&
                       px_has_stamp(draft.path, draft.stamp)) ||
                      px_bad_input(&why, "%s does not see %s", world->place.host, draft.path);
    if (!(job->plan.direct = px_world_agree(world, sees, &why)) && world->rank == 0) {
        px_say("warning: rank 0 writes every answer, which a shared disk would spare it: %s",
               why.message);
    }
}

/* Collective. */
static bool prepare(px_file_job *job, px_error *error) {
    const px_world *world = job->world;
    const bool first = world->rank == 0;
    bool ok = job->rows && px_keep_open(&job->keep, job->args, error) &&
              (!first || open_files(job, error));
    if (!px_world_agree(world, ok, error)) {
        return false;
    }
    px_world_broadcast(world, &job->plan, sizeof job->plan);
    job->input.hashes = job->plan.resumable;
    if (job->plan.resumable) {
        px_stop_watch(!job->plan.scans);
    }
    if (job->plan.resumable && first) {
        px_stop_watch_file();
    }
    ok = scan(job, error);
    job->input.csv.row.reader.verbatim = job->keep.count ? &job->keep.verbatim : NULL;
    ok = ok && (!job->plan.scans || world->rank >= job->plan.workers ||
                px_rows_begin(job->rows, SIZE_MAX, error));
    ok = ok && (!first || px_checkpoint_load(job, error));
    if (!px_world_agree(world, ok, error)) {
        return false;
    }
    job->plan.direct = job->plan.resumable && !job->problem.operation->combines;
    if (job->plan.direct && job->plan.spread) {
        share_draft(job);
    }
    job->verifier.grace = job->verifies_by_time && job->plan.scans ? GRACE_SECONDS : 0;
    job->verifier.rng = px_rng_make((uint64_t)(px_real_seconds() * 1e9), (uint64_t)world->rank);
    job->resumed = job->reach;
    job->on_terminal = first && px_on_terminal();
    job->queue_opened = px_real_seconds();
    return true;
}

/* ---- Running ---- */

/* Only the first thread may call MPI. The queue needs it if the job is spread, else the worker. */
static void run_both_sides(px_file_job *job) {
    pthread_t thread;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, job->sockets) != 0 ||
        pthread_create(&thread, NULL, job->plan.spread ? px_queue_work : px_queue_serve, job)) {
        px_say("cannot start a thread; raise the limits on processes and open files");
        _Exit(PX_FAILED); /* the other ranks are waiting for errands, and the launcher ends them */
    }
    (job->plan.spread ? px_queue_serve : px_queue_work)(job);
    pthread_join(thread, NULL);
    close(job->sockets[PX_QUEUE]);
    close(job->sockets[PX_WORKER]);
}

/* Collective. In a spread job each worker has a solver of its own. */
static void run(px_file_job *job) {
    const px_world *world = job->world;
    const px_solver *shared = job->solver;
    px_solver *own = job->plan.spread ? px_solver_open_alone(&job->failure) : NULL;
    if (own) {
        own->pool.slot = shared->pool.slot;
        own->table_memory = shared->table_memory;
        own->listener = world->rank == 0 ? shared->listener : NULL;
        own->listener_context = shared->listener_context;
        job->solver = own;
    }
    const bool ok = !job->plan.spread || px_world_agree(world, own != NULL, &job->failure);
    if (ok && world->rank == 0) {
        run_both_sides(job);
    } else if (ok && (world->rank < job->plan.workers || !job->plan.spread)) {
        px_queue_work(job);
    }
    px_solver_close(own);
}

/* ---- The end, on rank 0 ---- */

/* Without a row, only the flags can give the sum a domain. */
static bool write_sum(px_file_job *job, px_error *error) {
    px_requests *requests = &job->requests;
    px_reach *reach = &job->reach;
    px_requests_clear(requests, true);
    if (!requests->has_first && !px_requests_add_neutral(requests, error)) {
        return false;
    }
    const px_domain *domain = &requests->first;
    PX_SCOPED(px_string, text);
    PX_VALUE(sum);
    sum.infinity = domain->kind != PX_RESIDUES;
    mpz_set_ui(sum.x, !sum.infinity && mpz_cmp_ui(domain->modulus, 1) > 0);
    if (reach->sum.length) {
        px_unflatten(&sum, domain, (const mp_limb_t *)reach->sum.data);
    }
    const bool ok = px_value_write(&text, &sum, domain, requests->format, '\n', error) &&
                    px_output_write(job->answers, &text, 0, error);
    reach->answers = text.length;
    return ok;
}

/* Decides what a later launch may go on from, and says so. */
static bool give_up(px_file_job *job, px_error *error) {
    px_reach *reach = &job->reach;
    const px_figure rows = px_with_commas(reach->tally.rows);
    const bool worthwhile = reach->tally.rows >= WORTHWHILE_ROWS || job->resumed.position > 0 ||
                            px_real_seconds() - job->started >= WORTHWHILE_SECONDS;
    if (error->status == PX_STOPPED) {
        return px_fail(error, PX_STOPPED, "stopped after %s rows; the same command goes on",
                       rows.text);
    }
    if (!job->plan.resumable || error->status == PX_FAILED) {
        return false;
    }
    px_error other;
    if (error->status == PX_WRONG || !worthwhile || reach->position == 0 ||
        !px_input_unchanged(&job->input, &other)) {
        px_checkpoint_remove(job); /* a faulty core's earlier answers passed only a sample */
        job->answers->keep = job->rejects.keep = false;
        return false;
    }
    if (job->plan.scans) {
        px_input_seek(&job->input, reach->position);
        reach->digest = job->input.csv.digest;
    }
    if (px_checkpoint_save(job, reach, true, &other)) {
        px_say("the first %s rows are kept; mend the input after them, or add --rejects FILE, and "
               "the same command goes on",
               rows.text);
    }
    return false;
}

static bool conclude(px_file_job *job, px_error *error) {
    const px_input *input = &job->input;
    const px_reach *reach = &job->reach;
    if (job->plan.scans && !px_input_unchanged(input, error)) {
        return give_up(job, error);
    }
    if (reach->tally.rows == 0) {
        px_say("warning: %s has a header but no rows",
               input->files > 1 ? "each file" : px_file_label(px_input_path(input, 0)));
    }
    if ((job->problem.operation->combines && !write_sum(job, error)) ||
        !px_output_finish(job->answers, reach->answers, error) ||
        !px_output_finish(&job->rejects, reach->rejects, error)) {
        return false;
    }
    if (job->plan.resumable) {
        px_checkpoint_remove(job);
    }
    if (input->files &&
        (job->plan.resumable || job->plan.scans || job->rejects.flag || job->verifier.share > 0 ||
         px_real_seconds() - job->started >= WORTHWHILE_SECONDS)) {
        px_show_summary(job);
    }
    return true;
}

bool px_file_job_run(px_file_job *job, px_solver *solver, px_error *error) {
    const bool first = solver->world->rank == 0;
    job->world = solver->world;
    job->solver = solver;
    job->started = px_real_seconds();
    job->input.csv.columns = job->requests.columns;
    job->input.csv.hex = job->requests.notation.hex;
    job->rejects = (px_output){px_arg(job->args, "rejects") ? "rejects" : NULL, .file = -1};
    job->rows = px_rows_create(job, error);
    bool ok = prepare(job, error);
    if (ok) {
        run(job);
        *error = job->failure;
        ok = !first || (job->answered ? conclude(job, error) : give_up(job, error));
    }
    if (!first && job->answers->file >= 0) {
        close(job->answers->file);
        job->answers->file = -1;
    }
    ok = px_output_close(&job->rejects, ok, error);
    px_free(job->rows);
    px_free(job->problem.handle);
    px_string_free(&job->reach.sum);
    px_input_free(&job->input);
    px_keep_free(&job->keep);
    px_requests_free(&job->requests);
    return ok;
}
