/* How every layer reports failure: return false or NULL, and fill the caller's px_error. */
#ifndef PX_ERROR_H
#define PX_ERROR_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

/* The values are the program's exit statuses. */
typedef enum {
    PX_OK = 0,
    PX_FAILED = 1,    /* failed while running */
    PX_BAD_INPUT = 2, /* bad usage or input, or a method that cannot exist */
    PX_WRONG = 3,     /* a wrong result was detected */
    PX_SLOW = 4,      /* a node is slow, or lacks cores or instructions */
    PX_STOPPED = 5    /* stopped early, with finished work kept; a check could not tell */
} px_status;

/* Sent between ranks by memcpy. Start from {0}. */
typedef struct {
    px_status status;
    char message[1024];
    size_t culprit; /* 1 + the index of the request or term at fault; 0 if none is */
} px_error;

/* In a function whose last parameters are `format, ...`: prints them into `text`. */
#define PX_FORMAT_INTO(text, size, format)                                                         \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    vsnprintf(text, size, format, arguments);                                                      \
    va_end(arguments)

/* A message names the cause and the remedy, starts in lower case and has no full stop. */
void px_error_set(px_error *error, px_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Puts "<context>: " before the message. */
void px_error_prefix(px_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Lays the error on one member of a list, and returns false. Unless `unit` is NULL, the message
 * then starts as in "request 7: ". */
bool px_blame_member(px_error *error, const char *unit, size_t index);

/* These record a failure and evaluate to false: `return px_fail(error, ...);`. */
#define px_fail(error, ...) (px_error_set((error), __VA_ARGS__), false)
#define px_bad_input(error, ...) px_fail((error), PX_BAD_INPUT, __VA_ARGS__)
#define px_blame(error, ...) (px_error_prefix((error), __VA_ARGS__), false)
#define px_no_memory(error) px_fail((error), PX_FAILED, "out of memory")
#define px_stopped(error)                                                                          \
    px_fail((error), PX_STOPPED, "the call was stopped before it had its results")

#endif
