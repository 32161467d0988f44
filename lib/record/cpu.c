#include "record/cpu.h"

#include "base/array.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

static void add_instruction_set(struct rw_cpu *cpu, const char *name, bool present)
{
    size_t length = strlen(cpu->instruction_sets);
    if (present)
        snprintf(cpu->instruction_sets + length, sizeof cpu->instruction_sets - length, "%s%s",
                 length ? " " : "", name);
}

#ifdef __x86_64__
#include <cpuid.h>

struct leaf {
    unsigned eax, ebx, ecx, edx;
};

static struct leaf read_leaf(unsigned number)
{
    struct leaf leaf = {0};
    __get_cpuid_count(number, 0, &leaf.eax, &leaf.ebx, &leaf.ecx, &leaf.edx);
    return leaf;
}

void rw_cpu_describe(struct rw_cpu *cpu)
{
    *cpu = (struct rw_cpu){0};
    struct leaf first = read_leaf(0), basic = read_leaf(1), extended = read_leaf(7);
    const unsigned vendor[] = {first.ebx, first.edx, first.ecx};
    memcpy(cpu->vendor, vendor, sizeof vendor);
    const struct leaf model[] = {read_leaf(0x80000002), read_leaf(0x80000003),
                                 read_leaf(0x80000004)};
    memcpy(cpu->model, model, sizeof model);
    add_instruction_set(cpu, "sse4_2", basic.ecx & bit_SSE4_2);
    add_instruction_set(cpu, "avx", basic.ecx & bit_AVX);
    add_instruction_set(cpu, "fma", basic.ecx & bit_FMA);
    add_instruction_set(cpu, "avx2", extended.ebx & bit_AVX2);
    add_instruction_set(cpu, "avx512f", extended.ebx & bit_AVX512F);
}

bool rw_cpu_counter_is_steady(void)
{
    enum { INVARIANT_TSC = 1 << 8 };
    return read_leaf(0x80000007).edx & INVARIANT_TSC;
}

#elif defined __aarch64__
#include <sys/auxv.h>

void rw_cpu_describe(struct rw_cpu *cpu)
{
    *cpu = (struct rw_cpu){0};
    unsigned long features = getauxval(AT_HWCAP);
    if (features & HWCAP_CPUID) {
        uint64_t identity;
        __asm__("mrs %0, midr_el1" : "=r"(identity));
        snprintf(cpu->vendor, sizeof cpu->vendor, "0x%02x", (unsigned)(identity >> 24 & 0xFF));
        snprintf(cpu->model, sizeof cpu->model, "0x%03x", (unsigned)(identity >> 4 & 0xFFF));
    }
    add_instruction_set(cpu, "asimd", features & HWCAP_ASIMD);
    add_instruction_set(cpu, "sve", features & HWCAP_SVE);
}

/* The architecture fixes the generic timer's rate. */
bool rw_cpu_counter_is_steady(void)
{
    return true;
}

#else
#error "the recorder knows the calling conventions of x86-64 and AArch64 only"
#endif
