#include "harness.h"

#include "base/map.h"

#include <ftw.h>
#include <stdio.h>

enum { TIMEOUT_SECONDS = 60 };

static char root[] = "/tmp/rankwise-unit-XXXXXX";
char scratch[sizeof root + sizeof "/XXXXXX"];
static uint64_t random_seed, draws;

void seed_random(uint64_t seed)
{
    random_seed = rw_hash_word(1, seed);
    draws = 0;
}

uint64_t random_below(uint64_t limit)
{
    return rw_hash_word(random_seed, ++draws) % limit;
}

static void make_scratch(void)
{
    snprintf(scratch, sizeof scratch, "%s/XXXXXX", root);
    ck_assert_ptr_nonnull(mkdtemp(scratch));
}

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *walk)
{
    (void)file, (void)type, (void)walk;
    return remove(path);
}

int main(void)
{
    if (!mkdtemp(root))
        return 1;
    Suite *suite = suite_create("rankwise");
    TCase *tests = tcase_create("unit");
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    tcase_add_checked_fixture(tests, make_scratch, NULL);
    add_tests(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_NORMAL);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return failed != 0;
}
