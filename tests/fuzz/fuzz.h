/* Feeds an input to subcommands, so that what a parser accepts is also put to use.
 * RANKWISE_FUZZ names the target. Run it from the top of the source tree. */
#ifndef RW_TESTS_FUZZ_H
#define RW_TESTS_FUZZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Puts it to every use that the target has, or else to the one that its checksum chooses. */
void try_input(const uint8_t *data, size_t size, bool every_use);

#endif
