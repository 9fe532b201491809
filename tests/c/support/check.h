/* cmocka, with the headers that it needs first. */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Fails with the engine's own message. */
#define assert_ok(condition, error)                                                                \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fail_msg("%s", (error).message);                                                       \
        }                                                                                          \
    } while (0)

#endif
