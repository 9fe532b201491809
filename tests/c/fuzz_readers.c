#include "fuzz_readers.h"

#include <stdlib.h>
#include <string.h>

#include "arith/curve/curve.h"
#include "arith/workload/workload.h"
#include "io/curve/point.h"

static void require(bool condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "broken contract: %s\n", what);
        abort();
    }
}

static bool is_printable(const char *text) {
    while ((unsigned char)*text >= ' ') {
        text++;
    }
    return *text == '\0';
}

/* A refusal is bad input, explained on one line that is safe for a terminal. */
static void check_refusal(const px_error *error) {
    require(error->status == PX_BAD_INPUT && *error->message, "a refusal without a cause");
    require(is_printable(error->message), error->message);
}

static FILE *open_text(char *text, size_t size) {
    FILE *stream = fmemopen(text, size, "r");
    require(stream != NULL, "fmemopen");
    return stream;
}

void read_sound_rows(px_requests *requests, FILE *stream) {
    px_csv csv = {
        .row.reader.stream = stream, .columns = requests->columns, .hex = requests->notation.hex};
    px_error error = {0};
    for (bool goes_on = true; goes_on;) {
        if (!px_csv_next(&csv, &error)) {
            check_refusal(&error);
            goes_on = csv.fault != PX_BAD_FILE;
        } else if ((goes_on = !csv.row.reader.ended) &&
                   !(px_requests_add_row(requests, &csv, &error) &&
                     px_requests_finish(requests, &error))) {
            check_refusal(&error);
            px_requests_finish(requests, &error);
        }
    }
    px_csv_free(&csv);
}

/* Skimming passes the very rows that reading does, and a seek to any of its marks reads on alike.
 */
static void skim_rows(char *text, size_t size, const px_column *columns, bool hex) {
    px_csv readers[3];
    px_csv *plain = readers, *skimmer = readers + 1, *seeker = readers + 2;
    for (size_t i = 0; i < PX_COUNT(readers); i++) {
        readers[i] = (px_csv){
            .row.reader.stream = open_text(text, size), .columns = columns, .hex = hex, .key = 1};
    }
    px_error error = {0};
    for (bool goes_on = true; goes_on && !plain->row.reader.ended;) {
        goes_on = px_csv_next(plain, &error) || plain->fault != PX_BAD_FILE;
        bool skimmed = true;
        px_csv_mark mark = px_csv_tell(skimmer);
        while (skimmed && !skimmer->row.reader.ended &&
               (!goes_on || plain->row.reader.ended || skimmer->row.line < plain->row.line)) {
            mark = px_csv_tell(skimmer);
            skimmed = px_csv_skim(skimmer, &error);
        }
        require(skimmed == goes_on, "skimming and reading refuse other files");
        if (goes_on && !plain->row.reader.ended) {
            require(skimmer->digest == plain->digest, "skimming passes other rows");
            require(px_csv_seek(seeker, (px_csv_mark){0}, 0, &error) &&
                        px_csv_seek(seeker, mark, 0, &error),
                    error.message);
            px_csv_next(seeker, &error);
            require(seeker->row.line == plain->row.line && seeker->latest == plain->latest &&
                        memcmp(seeker->header.places, plain->header.places,
                               sizeof plain->header.places) == 0,
                    "a seek finds another row");
        }
    }
    for (size_t i = 0; i < PX_COUNT(readers); i++) {
        fclose(readers[i].row.reader.stream);
        px_csv_free(&readers[i]);
    }
}

static void read_requests(char *text, size_t size, const px_workload *workload, bool hex) {
    px_requests requests = px_requests_of(workload);
    requests.notation = (px_notation){.hex = hex, .names_only = true};
    px_error error = {0};
    FILE *stream = open_text(text, size);
    read_sound_rows(&requests, stream);
    for (size_t i = 0; i < requests.count; i++) {
        require(workload->check(&requests.items[i], &error), error.message);
    }
    fclose(stream);
    skim_rows(text, size, requests.columns, hex);
    px_requests_free(&requests);
}

static void read_curve(char *text, size_t size, bool hex) {
    px_domain curve;
    px_error error = {0};
    px_domain_init(&curve);
    FILE *stream = open_text(text, size);
    if (px_curve_read(&curve, stream, "fuzzed", hex, &error)) {
        require(px_curve_validate(&curve, &error), error.message);
        require(*curve.name && is_printable(curve.name), "a name that would break a record");
    } else {
        check_refusal(&error);
    }
    fclose(stream);
    px_domain_clear(&curve);
}

static void read_point(const char *text, const char *name, bool hex) {
    px_domain curve;
    px_value point;
    px_error error = {0};
    px_domain_init(&curve);
    px_value_init(&point);
    require(px_curve_lookup(&curve, name, 0, &error), error.message);
    if (px_point_parse(&point, &curve, text, hex, &error)) {
        require(px_point_check(&curve, &point, &error), error.message);
    } else {
        check_refusal(&error);
    }
    px_value_clear(&point);
    px_domain_clear(&curve);
}

/* Finding a random curve of thousands of bits takes long by nature. */
static bool asks_for_a_large_curve(const char *text, size_t size) {
    for (const char *colon = text; (colon = memchr(colon, ':', text + size - colon)); colon++) {
        if (colon > text && (colon[-1] | 0x20) == 'm' && strspn(colon + 1, "0123456789") > 2) {
            return true;
        }
    }
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = calloc(size + 1, 1);
    require(text != NULL, "calloc");
    memcpy(text, data, size);
    for (int hex = 0; hex < 2 && size > 0 && !asks_for_a_large_curve(text, size); hex++) {
        read_requests(text, size, &px_modexp, hex);
        read_requests(text, size, &px_kp, hex);
        read_curve(text, size, hex);
        read_point(text, hex ? "sect163k1" : "secp160r1", hex);
        read_point(text, hex ? "bls12-381" : "bn254", hex);
    }
    free(text);
    return 0;
}
