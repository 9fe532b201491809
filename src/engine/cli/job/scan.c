/* Finding where rows start, on all ranks at once.
 *
 * What a line means depends on all that comes before it: a quoted cell or a wrapped number may span
 * lines, and a later header may reorder the columns. So each rank takes a run of chunks, and
 * guesses that its first whole line starts a row under the file's first header. Then the ranks
 * compare notes. A chunk that did not start where the one before it ended is scanned again, until
 * none is left. The first such chunk is put right in each round, and one or two rounds
 * usually do. */
#include <string.h>

#include "cli/job/input.h"
#include "io/record/record.h"

enum { LEAST_CHUNK_BYTES = 128 << 10, MOST_CHUNKS = 1 << 14 };

static bool starts_at(const px_chunk *chunk, px_csv_mark mark) {
    return chunk->state != PX_UNREAD && chunk->start.offset == mark.offset &&
           chunk->start.header_offset == mark.header_offset &&
           chunk->start.delimiter == mark.delimiter && chunk->start.provisional == mark.provisional;
}

static bool scan_chunk(px_input *input, px_chunk *chunk, px_csv_mark start, px_error *error) {
    px_csv *csv = &input->csv;
    const size_t end = (chunk->index + 1) * input->chunk_bytes;
    const bool last = end >= (size_t)px_input_source(input, chunk->file)->stamp.size;
    bool ok = px_input_go_to(input, chunk->file, start, 0, error);
    while (ok && !csv->row.reader.ended && (last || csv->row.reader.offset < end)) {
        ok = px_csv_skim(csv, error);
    }
    chunk->state = ok ? PX_SCANNED : PX_REFUSED;
    chunk->start = start;
    chunk->end = ok ? px_csv_tell(csv) : start;
    chunk->digest = csv->digest + csv->latest;
    return ok;
}

static void guess_chunk(px_input *input, px_chunk *chunk, px_error *error) {
    px_csv *csv = &input->csv;
    px_line_reader *reader = &csv->row.reader;
    const size_t begin = chunk->index * input->chunk_bytes;
    bool ok =
        px_input_go_to(input, chunk->file, (px_csv_mark){0}, 0, error) && px_csv_skim(csv, error);
    px_csv_mark mark = px_csv_tell(csv);
    mark.provisional = false;
    mark.offset = begin - 4; /* a whole character before it, in any encoding */
    ok = ok && px_csv_seek(csv, mark, 0, error);
    do {
        csv->row.raw.length = 0;
        ok = ok && px_line_read(reader, &csv->row.raw, PX_MAX_TEXT_BYTES, error) &&
             !reader->unfinished;
    } while (ok && !reader->ended && reader->offset < begin);
    mark.offset = reader->offset;
    if (ok) {
        scan_chunk(input, chunk, mark, error);
    }
}

/* Stops at a refusal, which is either a wrong guess or the end of the job. */
static bool scan_run(px_input *input, size_t first, size_t end, px_error *error) {
    for (size_t i = first; i < end; i++) {
        px_chunk *chunk = &input->chunks[i];
        px_error ignored;
        if (chunk->index == 0 || chunk[-1].state == PX_SCANNED) {
            const px_csv_mark start = chunk->index ? chunk[-1].end : (px_csv_mark){0};
            if (!starts_at(chunk, start)) {
                scan_chunk(input, chunk, start, &ignored);
            }
        } else if (chunk->state == PX_UNREAD) {
            guess_chunk(input, chunk, &ignored);
        }
        if (px_stop_requested()) {
            return px_fail(error, PX_STOPPED, "stopped at the start; the same command goes on");
        }
        if (chunk->state != PX_SCANNED) {
            break;
        }
    }
    return true;
}

/* Numbers the lines from the start on. Returns the first chunk that does not fit, or that was
 * refused; in the second case its start is known to be right. */
static size_t join_chunks(px_input *input, bool *refused) {
    input->lines = 0;
    for (size_t i = 0; i < input->chunk_count; i++) {
        px_chunk *chunk = &input->chunks[i];
        const px_csv_mark start = chunk->index ? chunk[-1].end : (px_csv_mark){0};
        if (!starts_at(chunk, start)) {
            return i;
        }
        const size_t lines = chunk->end.line - chunk->start.line;
        chunk->start.line = start.line;
        chunk->end.line = start.line + lines;
        chunk->position = input->lines;
        input->lines += lines;
        if ((*refused = chunk->state == PX_REFUSED)) {
            return i;
        }
    }
    return input->chunk_count;
}

/* Returns the chunks of each rank, or 0 without memory. The last run is spare, for sending. */
static size_t lay_out(px_input *input, size_t ranks) {
    const size_t least = input->bytes / MOST_CHUNKS + 1;
    input->chunk_bytes = px_ceil_div(least, LEAST_CHUNK_BYTES) * LEAST_CHUNK_BYTES;
    const size_t most = input->bytes / input->chunk_bytes + input->files;
    input->chunks = px_alloc(px_ceil_div(most, ranks) * (ranks + 1), sizeof *input->chunks);
    for (size_t file = 0; input->chunks && file < input->files; file++) {
        const size_t size = (size_t)px_input_source(input, file)->stamp.size;
        for (size_t index = 0; index == 0 || index * input->chunk_bytes < size; index++) {
            input->chunks[input->chunk_count++] = (px_chunk){.file = file, .index = index};
        }
    }
    return px_ceil_div(input->chunk_count, ranks);
}

bool px_input_scan(px_input *input, const px_world *world, px_error *error) {
    const size_t ranks = (size_t)world->size;
    const size_t each = lay_out(input, ranks);
    const size_t first = each * (size_t)world->rank;
    const size_t count = input->chunk_count;
    bool refused = false;
    size_t joined = 0;
    do {
        const bool ok = each > 0 ? scan_run(input, first, PX_MIN(first + each, count), error)
                                 : px_no_memory(error);
        if (!px_world_agree(world, ok, error) || !ok) {
            return false;
        }
        px_chunk *all = input->chunks;
        const size_t bytes = each * sizeof *all;
        px_world_gather(world, all, memcpy(all + each * ranks, all + first, bytes), bytes);
        px_world_broadcast(world, all, count * sizeof *all);
        joined = join_chunks(input, &refused);
    } while (joined < count && !refused);
    if (refused) { /* once more, now that the message can name the line */
        px_chunk *chunk = &input->chunks[joined];
        px_error_set(error, PX_FAILED, "a rank could not read it; check the disk, and run again");
        if (first == 0) {
            scan_chunk(input, chunk, chunk->start, error);
        }
        return px_world_agree(world, px_input_blame(input, chunk->file, error), error);
    }
    /* Blank lines have no digest, but at the end of a file they move the next file's rows. */
    uint64_t before = 0;
    for (px_chunk *chunk = input->chunks; chunk < input->chunks + count; chunk++) {
        const uint64_t own = chunk->digest;
        input->digest += px_digest(&chunk->position, sizeof chunk->position, own);
        chunk->digest = before;
        before += own;
    }
    return true;
}
