/* The one way to read a count, size, bandwidth or duration that a user typed. */
#ifndef RW_BASE_UNITS_H
#define RW_BASE_UNITS_H

#include "base/error.h"

#include <stdint.h>

/* A whole number from `least` to `most`. */
int rw_parse_count(const char *text, long least, long most, long *count, struct rw_error *error);
/* Bytes: 4096, 64KB (64,000), 1.5GiB. */
int rw_parse_size(const char *text, uint64_t *bytes, struct rw_error *error);
/* Bytes a second, from 100Gbit or 12.5GB, with or without "/s". The unit is required. */
int rw_parse_bandwidth(const char *text, double *bytes_per_second, struct rw_error *error);
/* Seconds, from 1.5us, 300ns, 2ms or 1s. The unit is required. */
int rw_parse_duration(const char *text, double *seconds, struct rw_error *error);

#endif
