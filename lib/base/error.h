/* The one error type: a function that fails returns -1 and leaves a message for its caller. */
#ifndef RW_BASE_ERROR_H
#define RW_BASE_ERROR_H

struct rw_error {
    char message[1024];
};

/* Sets the message. Its arguments may include the previous message, to add context to it. */
void rw_error_set(struct rw_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#define RW_FAIL(error, ...) (rw_error_set(error, __VA_ARGS__), -1)

#endif
