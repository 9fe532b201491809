/* The JSON writer and the results folder. */
#include <float.h>
#include <ftw.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/rng.h"
#include "check.h"
#include "io/record/record.h"

static char scratch[] = "/tmp/parexp-record-XXXXXX";
static char text[1024];

static int enter_scratch(void **state) {
    (void)state;
    return mkdtemp(scratch) ? chdir(scratch) : -1;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk) {
    (void)info, (void)kind, (void)walk;
    return remove(path);
}

static int remove_scratch(void **state) {
    (void)state;
    return nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static const char *contents(const char *path) {
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

static px_json into_text(void) {
    return (px_json){.out = fmemopen(text, sizeof text, "w")};
}

static void json_nests(void **state) {
    (void)state;
    px_json json = into_text();
    px_json_object(&json, NULL);
    px_json_array(&json, "empty");
    px_json_end(&json);
    px_json_array(&json, "items");
    px_json_integer(&json, NULL, INT64_MIN);
    px_json_integer(&json, NULL, INT64_MAX);
    px_json_number(&json, NULL, 1.14);
    px_json_number(&json, NULL, INFINITY);
    px_json_string(&json, NULL, NULL);
    px_json_end(&json);
    px_json_bool(&json, "done", true);
    px_json_end(&json);
    fclose(json.out);
    assert_string_equal(text, "{\n  \"empty\": [],\n  \"items\": [\n    -9223372036854775808,\n"
                              "    9223372036854775807,\n    1.14,\n    null,\n    null\n  ],\n"
                              "  \"done\": true\n}\n");
}

static void json_strings_are_valid_utf8(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"a\"b\\c\n%s", "\"a\\\"b\\\\c\\u000a%s\""},
        {"\xcf\x86 \xe2\x82\xac \xf0\x9f\x98\x80", "\"\xcf\x86 \xe2\x82\xac \xf0\x9f\x98\x80\""},
        {"caf\xe9", "\"caf\\ufffd\""},
        {"\xc0\xaf", "\"\\ufffd\\ufffd\""},                       /* overlong */
        {"\xed\xa0\x80", "\"\\ufffd\\ufffd\\ufffd\""},            /* a surrogate */
        {"\xf4\x90\x80\x80", "\"\\ufffd\\ufffd\\ufffd\\ufffd\""}, /* past U+10FFFF */
    };
    for (size_t i = 0; i < PX_COUNT(cases); i++) {
        px_json json = into_text();
        px_json_string(&json, NULL, cases[i][0]);
        fclose(json.out);
        assert_string_equal(text, cases[i][1]);
    }
}

static void json_numbers_round_trip(void **state) {
    (void)state;
    const double edges[] = {0.1 + 0.2, DBL_MAX, DBL_MIN, DBL_TRUE_MIN, 0};
    px_rng rng = px_rng_make(1, 0);
    for (size_t i = 0; i < 5000; i++) {
        const union {
            uint64_t bits;
            double value;
        } drawn = {px_rng_next(&rng)};
        const double value = i < PX_COUNT(edges) ? edges[i] : drawn.value;
        px_json json = into_text();
        px_json_number(&json, NULL, value);
        fclose(json.out);
        assert_true(isfinite(value) ? strtod(text, NULL) == value : !strcmp(text, "null"));
    }
}

/* Each call closes the folder of the one before. */
static px_folder *claimed(const char *out) {
    static px_folder folder;
    px_error error = {0};
    px_buffer_close(&folder.text);
    assert_ok(px_folder_claim(&folder, out, "manifest.json", &error), error);
    return &folder;
}

static px_folder *holding(px_folder *folder, const char *words) {
    fputs(words, folder->text.out);
    return folder;
}

static void claims_never_overwrite(void **state) {
    (void)state;
    px_error error = {0};
    px_folder *first = claimed("a/b//");
    assert_string_equal(first->path, "a/b");
    assert_ok(px_folder_append(holding(first, "1\n"), "samples.csv", &error), error);
    assert_string_equal(claimed("a/b")->path, "a/b/launch-2");
    assert_int_equal(unlink("a/b/manifest.json"), 0);
    assert_string_equal(claimed("a/b")->path, "a/b/launch-3");
    assert_string_equal(contents("a/b/samples.csv"), "1\n");
}

static void concurrent_claims_differ(void **state) {
    (void)state;
    enum { LAUNCHES = 12 };
    for (int i = 0; i < LAUNCHES; i++) {
        if (fork() == 0) {
            px_folder folder = {0};
            px_error error = {0};
            _exit(!px_folder_claim(&folder, "race/deep", "manifest.json", &error) ||
                  !px_folder_append(holding(&folder, "x"), "owners", &error));
        }
    }
    for (int status = 0; wait(&status) > 0;) {
        assert_int_equal(status, 0);
    }
    assert_string_equal(contents("race/deep/owners"), "x");
    for (int i = 2; i <= LAUNCHES; i++) {
        char path[64];
        snprintf(path, sizeof path, "race/deep/launch-%d/owners", i);
        assert_string_equal(contents(path), "x");
    }
}

static void unusable_folders_are_bad_input(void **state) {
    (void)state;
    static char long_name[2 * PX_PATH_SIZE];
    memset(long_name, 'x', sizeof long_name - 1);
    claimed("plain");
    const char *const names[] = {"", "plain/manifest.json", "plain/manifest.json/x", long_name};
    for (size_t i = 0; i < PX_COUNT(names); i++) {
        px_folder folder = {0};
        px_error error = {0};
        assert_false(px_folder_claim(&folder, names[i], "manifest.json", &error));
        assert_int_equal(error.status, PX_BAD_INPUT);
        assert_non_null(strstr(error.message, "--out"));
    }
}

static void a_size_limit_leaves_whole_rows(void **state) {
    (void)state;
    px_error error = {0};
    px_folder *folder = claimed("limited");
    assert_ok(px_folder_append(holding(folder, "1,2\n"), "rows.csv", &error), error);
    assert_ok(px_folder_replace(holding(folder, "{}"), "manifest.json", &error), error);

    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){6, usual.rlim_max});
    const bool appended = px_folder_append(holding(folder, "3,4\n"), "rows.csv", &error);
    const bool replaced = px_folder_replace(holding(folder, "[1, 2, 3]"), "manifest.json", &error);
    setrlimit(RLIMIT_FSIZE, &usual);

    assert_false(appended || replaced);
    assert_int_equal(error.status, PX_FAILED);
    assert_non_null(strstr(error.message, "ulimit -f"));
    assert_string_equal(contents("limited/rows.csv"), "1,2\n");
    assert_string_equal(contents("limited/manifest.json"), "{}");
    assert_int_equal(access("limited/manifest.json.new", F_OK), -1);
}

static void a_signal_requests_a_stop(void **state) {
    (void)state;
    px_stop_watch(false);
    assert_false(px_stop_requested());
    raise(SIGUSR1);
    assert_true(px_stop_requested());
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_nests),
        cmocka_unit_test(json_strings_are_valid_utf8),
        cmocka_unit_test(json_numbers_round_trip),
        cmocka_unit_test(claims_never_overwrite),
        cmocka_unit_test(concurrent_claims_differ),
        cmocka_unit_test(unusable_folders_are_bad_input),
        cmocka_unit_test(a_size_limit_leaves_whole_rows),
        cmocka_unit_test(a_signal_requests_a_stop),
    };
    return cmocka_run_group_tests(tests, enter_scratch, remove_scratch);
}
