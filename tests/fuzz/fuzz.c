/* Feeds a fuzzer's input to a subcommand, so that what a parser accepts is also put to use.
 * RANKWISE_FUZZ names the target. Run it from the top of the source tree. */
#include "command.h"
#include "trace/block.h"

#include <err.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Valid jobs of millions of ranks are slow without being faults. */
enum { MOST_WORDS = 12, MOST_RANKS = 64, LONGEST_NUMBER = 3, LONGEST_LIMIT = 8 };

#define MATRIX "tests/fuzz/corpus/matrix/general.mtx"
/* As words of a command line, these stand for the input's file, its folder, and its text. */
#define FILE_NAME "@file"
#define FOLDER "@folder"
#define TEXT "@text"

static const struct use {
    const char *target;
    const struct rw_command *command;
    const char *words[MOST_WORDS];
} uses[] = {
    {"trace", &rw_report_command, {FOLDER}},
    {"trace", &rw_report_command, {FOLDER, "--format=json", "--ranks-per-node=2"}},
    {"trace", &rw_export_command, {FOLDER, "--format=perfetto"}},
    {"matrix", &rw_report_command, {FILE_NAME}},
    {"log", &rw_report_command, {FILE_NAME}},
    {"placement", &rw_report_command, {MATRIX, "--placement", FILE_NAME}},
    {"topology", &rw_report_command, {MATRIX, "--ranks-per-node=1", "--network", FILE_NAME}},
    {"network", &rw_report_command, {MATRIX, "--ranks-per-node=1", "--network", TEXT}},
};

static const char *target;
static char folder[] = "/tmp/rankwise-fuzz-XXXXXX", path[sizeof folder + sizeof "/rank-0.rwt"];

static void clean_up(void)
{
    unlink(path);
    rmdir(folder);
}

static void start(void)
{
    target = getenv("RANKWISE_FUZZ");
    if (!target || !mkdtemp(folder) || !freopen("/dev/null", "w", stdout))
        errx(2, "set RANKWISE_FUZZ to a folder's name in tests/fuzz/corpus");
    snprintf(path, sizeof path, "%s/rank-0.rwt", folder);
    atexit(clean_up);
}

/* Otherwise nearly every change would stop at a checksum. Some blocks are left damaged. */
static void repair_checksums(uint8_t *bytes, size_t size)
{
    struct rw_header header;
    if (size < sizeof header)
        return;
    memcpy(&header, bytes, sizeof header);
    header.identity.world_size %= MOST_RANKS;
    header.checksum = crc32(0, (const Bytef *)&header.identity, sizeof header.identity);
    memcpy(bytes, &header, sizeof header);
    struct rw_block_header block;
    for (size_t at = sizeof header; at + sizeof block <= size; at += sizeof block + block.length) {
        memcpy(&block, bytes + at, sizeof block);
        if (block.length > size - at - sizeof block || !block.checksum)
            break;
        block.checksum = crc32(0, bytes + at + RW_BLOCK_CHECKED_FROM,
                               sizeof block - RW_BLOCK_CHECKED_FROM + block.length);
        memcpy(bytes + at, &block, sizeof block);
    }
}

/* Numbers too long to be within any limit are still tried. */
static bool has_large_size(const char *text, size_t size)
{
    for (size_t at = 0, digits; at < size; at += digits + 1)
        if ((digits = strspn(text + at, "0123456789")) > LONGEST_NUMBER && digits <= LONGEST_LIMIT)
            return true;
    return false;
}

static void run(const struct use *use, const char *text)
{
    char *argv[MOST_WORDS + 2] = {(char *)use->command->name};
    int argc = 1;
    for (const char *const *word = use->words; *word; word++)
        argv[argc++] = (char *)(!strcmp(*word, FILE_NAME) ? path
                                : !strcmp(*word, FOLDER)  ? folder
                                : !strcmp(*word, TEXT)    ? text
                                                          : *word);
    struct rw_error error;
    optind = 0;
    use->command->run(use->command, argc, argv, &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!target)
        start();
    char *input = memcpy(rw_allocate(size + 1, 1), data, size);
    bool is_trace = strcmp(target, "trace") == 0;
    if (is_trace)
        repair_checksums((uint8_t *)input, size);
    /* Truncating a file would make ext4 write it out. */
    unlink(path);
    int fd = open(path, O_WRONLY | O_CREAT, 0600);
    if (fd < 0 || write(fd, input, size) != (ssize_t)size || close(fd))
        err(2, "cannot write %s", path);
    /* As a network, text with a slash would be the path of some other file. */
    bool skipped = !is_trace && (has_large_size(input, size) ||
                                 (!strcmp(target, "network") && strchr(input, '/')));
    for (size_t i = 0; i < RW_LENGTH(uses) && !skipped; i++)
        if (strcmp(uses[i].target, target) == 0)
            run(&uses[i], input);
    free(input);
    return 0;
}
