/* The program's own code, run from inside an MPI call. Each visit sends bytes to itself. */
#include "scenario.h"

#include <setjmp.h>

static int on_copy(MPI_Comm comm, int key, void *state, void *in, void *out, int *keep)
{
    (void)comm, (void)key, (void)state;
    send_to_self(1);
    *(void **)out = in;
    *keep = 1;
    return MPI_SUCCESS;
}

static int on_delete(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    send_to_self(10);
    return MPI_SUCCESS;
}

static int on_window_delete(MPI_Win window, int key, void *value, void *state)
{
    (void)window, (void)key, (void)value, (void)state;
    send_to_self(100);
    return MPI_SUCCESS;
}

static void attach(MPI_Comm comm)
{
    int key;
    MPI_Comm_create_keyval(on_copy, on_delete, &key, NULL);
    MPI_Comm_set_attr(comm, key, NULL);
}

static void attributes(void)
{
    MPI_Comm original, copy;
    CALL(MPI_Comm_dup, WORLD, &original);
    attach(original);
    CALL(MPI_Comm_dup, original, &copy);
    CALL(MPI_Comm_free, &copy);
    CALL(MPI_Comm_free, &original);

    MPI_Win window;
    void *base;
    int key;
    CALL(MPI_Win_allocate, 64, 1, MPI_INFO_NULL, WORLD, &base, &window);
    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, on_window_delete, &key, NULL);
    MPI_Win_set_attr(window, key, NULL);
    CALL(MPI_Win_free, &window);
}

/* The standard's hook for a library's clean-up. */
static void inside_finalize(void)
{
    attach(MPI_COMM_SELF);
}

static int on_query(void *state, MPI_Status *status)
{
    (void)state;
    MPI_Status_set_cancelled(status, 0);
    return MPI_Status_set_elements(status, MPI_BYTE, 999);
}

static int on_free(void *state)
{
    (void)state;
    send_to_self(5);
    return MPI_SUCCESS;
}

static int on_cancel(void *state, int complete)
{
    (void)state, (void)complete;
    return MPI_SUCCESS;
}

static void generalized_request(void)
{
    MPI_Request request;
    MPI_Grequest_start(on_query, on_free, on_cancel, NULL, &request);
    MPI_Grequest_complete(request);
    CALL(MPI_Wait, &request, MPI_STATUS_IGNORE);
}

static void fail_into(MPI_Comm_errhandler_function *function)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(function, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    /* Once the handler returns, MPICH 5 reports success. */
    TRY(MPI_Send, NULL, 0, MPI_INT, 1000, 0, WORLD);
}

static void send_on_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    send_to_self(7);
}

static void error_handler(void)
{
    fail_into(send_on_error);
}

static jmp_buf escape;

static void jump_on_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    longjmp(escape, 1);
}

/* From further down the stack than the abandoned call, where a call nested in it would be. */
static void send_from_deep_frame(int bytes)
{
    volatile char padding[1 << 16];
    padding[0] = 0;
    send_to_self(bytes + padding[0]);
}

static void long_jump(void)
{
    if (!setjmp(escape))
        fail_into(jump_on_error);
    send_to_self(1);
    if (!setjmp(escape))
        fail_into(jump_on_error);
    send_from_deep_frame(2);
}

int main(int argc, char **argv)
{
    static const struct scenario table[] = {
        {"attributes", attributes},
        {"inside_finalize", inside_finalize},
        {"generalized_request", generalized_request},
        {"error_handler", error_handler},
        {"long_jump", long_jump},
        {NULL, NULL},
    };
    return play_scenario(argc, argv, table, MPI_THREAD_SINGLE);
}
