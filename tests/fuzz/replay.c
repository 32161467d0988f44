/* Runs the fuzz target on the named files, with no fuzzer. */
#include "base/memory.h"
#include "fuzz/fuzz.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_INPUT = 1 << 20 };

int main(int argc, char **argv)
{
    uint8_t *data = rw_allocate(LARGEST_INPUT, 1);
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        if (!file)
            err(2, "%s", argv[i]);
        try_input(data, fread(data, 1, LARGEST_INPUT, file), true);
        fclose(file);
    }
    free(data);
    fprintf(stderr, "replayed %d\n", argc - 1);
    return 0;
}
