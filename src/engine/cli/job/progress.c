/* What a job tells on standard error, while it runs and when it is done. */
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "cli/job/job.h"
#include "io/console.h"

/* A bar appears after the first. A log gets a line after a quarter of the time so far, but within
 * the other two. */
static const double BAR_SECONDS = 0.5, LEAST_INTERVAL = 10, MOST_INTERVAL = 600;

px_figure px_with_commas(size_t number) {
    px_figure grouped = {""};
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%zu", number);
    char *end = grouped.text;
    for (int i = 0; i < length; i++) {
        end = stpcpy(end, i > 0 && (length - i) % 3 == 0 ? "," : "");
        *end++ = digits[i];
    }
    return grouped;
}

static px_figure time_of(double seconds) {
    px_figure figure = px_duration(seconds);
    if (seconds >= 120) {
        snprintf(figure.text, sizeof figure.text, seconds < 7200 ? "%.0f min" : "%.1f h",
                 seconds / (seconds < 7200 ? 60 : 3600));
    }
    return figure;
}

static px_figure rate_of(size_t rows, double seconds) {
    const double rate = (double)rows / seconds;
    px_figure text = px_with_commas((size_t)rate);
    if (rate < 100) {
        snprintf(text.text, sizeof text.text, "%.3g", rate);
    }
    return text;
}

void px_show_progress(const px_file_job *job, size_t lines, size_t rows) {
    static double next_line;
    const double seconds = px_real_seconds() - job->queue_opened;
    if (!job->input.files ||
        seconds < (job->on_terminal ? BAR_SECONDS : fmax(LEAST_INTERVAL, next_line))) {
        return;
    }
    next_line = seconds + fmin(MOST_INTERVAL, fmax(LEAST_INTERVAL, seconds / 4));
    const double total = (double)job->input.lines; /* 0 without a scan */
    const double done = (double)(job->resumed.position + lines);
    char left[48] = "", text[160];
    if (total > 0 && rows > 0) {
        snprintf(left, sizeof left, ", %s left",
                 time_of(seconds * (total - done) / (double)lines).text);
    }
    snprintf(text, sizeof text, "%s rows, %s a second%s",
             px_with_commas(job->resumed.tally.rows + rows).text, rate_of(rows, seconds).text,
             left);
    if (job->on_terminal) {
        px_progress_show(total > 0 ? done / total : 0, "%s", text);
    } else if (total > 0) {
        px_say("%.0f%%: %s", floor(100 * done / total), text);
    } else {
        px_say("%s", text);
    }
}

void px_show_summary(const px_file_job *job) {
    const px_row_counts *tally = &job->reach.tally;
    const size_t rows = tally->rows - job->resumed.tally.rows;
    const double seconds = px_real_seconds() - job->started;
    const int ranks = job->plan.workers * job->width;
    double shares[PX_PHASES];
    const double scanning = 100 * (job->queue_opened - job->started) / seconds;
    double waiting = 100 - scanning;
    for (int phase = 0; phase < PX_PHASES; phase++) {
        waiting -= shares[phase] = 100 * job->seconds[phase] / job->plan.workers / seconds;
    }
    char earlier[80] = "", rejected[48] = "";
    if (rows < tally->rows) {
        snprintf(earlier, sizeof earlier, ", the last %s", px_with_commas(rows).text);
    }
    if (job->rejects.flag) {
        snprintf(rejected, sizeof rejected, ", %s rejected", px_with_commas(tally->rejected).text);
    }
    px_say("%s row%s%s in %s on %d rank%s, %s a second; %s verified%s; scanning %.0f%%, reading "
           "%.0f%%, computing %.0f%%, verifying %.1f%%, writing %.0f%%, waiting %.0f%%",
           px_with_commas(tally->rows).text, tally->rows == 1 ? "" : "s", earlier,
           time_of(seconds).text, ranks, ranks > 1 ? "s" : "", rate_of(rows, seconds).text,
           px_with_commas(tally->verified).text, rejected, scanning, shares[PX_READING],
           shares[PX_COMPUTING], shares[PX_VERIFYING], shares[PX_WRITING], fmax(waiting, 0));
}
