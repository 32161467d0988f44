/* What the processor says about itself. */
#ifndef RW_RECORD_CPU_H
#define RW_RECORD_CPU_H

#include <stdbool.h>

struct rw_cpu {
    char vendor[16];
    char model[64];
    char instruction_sets[96]; /* the vector ones, separated by spaces */
};

void rw_cpu_describe(struct rw_cpu *cpu);
/* Whether its cycle counter keeps one rate through frequency changes and sleep states. */
bool rw_cpu_counter_is_steady(void);

#endif
