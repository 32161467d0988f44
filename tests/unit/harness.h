/* What every unit test program shares. Each defines add_tests. */
#ifndef TESTS_UNIT_HARNESS_H
#define TESTS_UNIT_HARNESS_H

#include <check.h>
#include <stdint.h>
#include <stdlib.h>

void add_tests(TCase *tests);

/* An empty directory of the test's own. */
extern char scratch[];

/* Seeded by the test, usually with its loop index. */
void seed_random(uint64_t seed);
uint64_t random_below(uint64_t limit);

#endif
