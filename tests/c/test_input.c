/* The readers of numbers and files, where the sanitizers can watch them. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/rng.h"
#include "check.h"
#include "fuzz_readers.h"
#include "io/csv/requests.h"
#include "io/digits.h"
#include "io/number.h"
#include "operands.h"

static void numbers_read_as_written(void **state) {
    (void)state;
    static const struct {
        const char *text;
        bool hex;
        long value;
    } cases[] = {
        {"010", false, 10}, {"-0", false, 0},     {" +0XfF\n", false, 255},   {"-0x10", false, -16},
        {"010", true, 16},  {"0x1e5", true, 485}, {"-01:\n 00:", true, -256}, {"1 00", true, 256},
    };
    static const char *const refused[] = {"",   "-",    "0x",  "--1", "0x-1", "- 1",  "1 2",
                                          "1.", "0b11", "1e3", "ff",  "1_0",  "0x1g", "01:02"};
    px_error error = {0};
    mpz_t number;
    mpz_init(number);
    for (size_t i = 0; i < PX_COUNT(cases); i++) {
        assert_ok(px_number_parse(number, cases[i].text, cases[i].hex, &error), error);
        assert_int_equal(mpz_get_si(number), cases[i].value);
    }
    for (size_t i = 0; i < PX_COUNT(refused); i++) {
        assert_false(px_number_parse(number, refused[i], false, &error));
    }
    mpz_clear(number);
}

static void check_digits(const mpz_t x, mpz_t back) {
    for (int base = 10; base <= 16; base += 6) {
        char *expected = mpz_get_str(NULL, base, x), *written = malloc(px_digits_room(x, 1));
        *px_digits_write(written, x, base, 1) = '\0';
        assert_string_equal(written, expected);
        mpz_get_str(expected, -base, x); /* upper case */
        for (const char *text = written; text; text = text == written ? expected : NULL) {
            px_error error = {0};
            assert_ok(px_number_parse(back, text, base == 16, &error), error);
            assert_int_equal(mpz_cmp(back, x), 0);
        }
        free(expected);
        free(written);
    }
}

/* Every length up to past the tables' end, with the values that carry furthest in either radix. */
static void digits_agree_with_gmp(void **state) {
    (void)state;
    px_rng rng = px_rng_make(1, 0);
    mpz_t x, back;
    mpz_inits(x, back, NULL);
    for (size_t bits = 1; bits < 8500; bits += bits < 300 || bits > 8280 ? 1 : 13) {
        patterned_number(x, bits, &rng, bits % 64 ? bits % OPERAND_PATTERNS : 0);
        check_digits(x, back);
        mpz_ui_pow_ui(x, 10, bits * 3 / 10);
        check_digits(x, back);
        mpz_sub_ui(x, x, 1);
        check_digits(x, back);
    }
    mpz_clears(x, back, NULL);
}

static void any_other_byte_spoils_a_run_of_digits(void **state) {
    (void)state;
    char text[40];
    for (size_t length = 1; length < sizeof text; length++) {
        for (size_t at = 0; at < length; at++) {
            for (int c = 1; c < 256; c++) {
                memset(text, '7', length);
                text[at] = (char)c;
                assert_int_equal(px_are_digits(text, length, 10), !!strchr(PX_DECIMAL_DIGITS, c));
                assert_int_equal(px_are_digits(text, length, 16), !!strchr(PX_HEX_DIGITS, c));
            }
        }
    }
}

static void rows_share_their_modulus_or_curve(void **state) {
    (void)state;
    char text[] =
        "base,exponent,modulus,curve,scalar\n1,1,7,P-256,1\n2,2,0x7,K-163,2\n3,3,9,P-256,3";
    for (int curves = 0; curves < 2; curves++) {
        const px_workload *workload = curves ? &px_kp : &px_modexp;
        px_requests requests = px_requests_of(workload);
        FILE *stream = fmemopen(text, strlen(text), "r");
        read_sound_rows(&requests, stream);
        assert_int_equal(requests.count, 3);
        assert_int_equal(requests.items[0].domain == requests.items[1].domain, workload != &px_kp);
        assert_int_equal(requests.items[0].domain == requests.items[2].domain, workload == &px_kp);
        fclose(stream);
        px_requests_free(&requests);
    }
}

/* Each file whole, cut short at every length, and with single bytes changed. */
static void the_fuzzing_corpus_keeps_the_contracts(void **state) {
    (void)state;
    glob_t files;
    assert_int_equal(glob("tests/fuzz/corpus/*", 0, NULL, &files), 0);
    px_rng rng = px_rng_make(1, 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        uint8_t data[1024];
        FILE *file = fopen(files.gl_pathv[i], "rb");
        assert_non_null(file);
        const size_t size = fread(data, 1, sizeof data, file);
        fclose(file);
        for (size_t at = 0; at < size; at++) {
            const uint8_t kept = data[at];
            LLVMFuzzerTestOneInput(data, at + 1);
            data[at] = (uint8_t)px_rng_next(&rng);
            LLVMFuzzerTestOneInput(data, size);
            data[at] = kept;
        }
    }
    globfree(&files);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_read_as_written),
        cmocka_unit_test(digits_agree_with_gmp),
        cmocka_unit_test(any_other_byte_spoils_a_run_of_digits),
        cmocka_unit_test(rows_share_their_modulus_or_curve),
        cmocka_unit_test(the_fuzzing_corpus_keeps_the_contracts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
