/* Linked into the programs of a sanitized build, however they are launched. Every MPI leaks. */
const char *__asan_default_options(void) /* NOLINT */
{
    return "detect_leaks=0";
}
