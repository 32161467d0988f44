#include "run_process.h"

#include "agent/preload.h"
#include "base/array.h"
#include "command.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WATCH_MICROSECONDS = 50 * 1000, WITNESS_MILLISECONDS = 100 };

static _Noreturn void become(char **command)
{
    execvp(command[0], command);
    int cause = errno;
    rw_notice("cannot run %s: %s", command[0], strerror(cause));
    _exit(rw_exec_failure_status(cause));
}

static void end_by_signal(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
}

/* A signal from the terminal or a scheduler, or one to the process group, reaches the command by
 * itself and must not be relayed as well. An idle sibling that reports its own signals tells those
 * from the ones sent to us alone. */
struct witness {
    pid_t process;
    int reports;
};

static struct witness start_witness(const sigset_t *signals)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return (struct witness){-1, -1};
    pid_t parent = getpid(), process = fork();
    if (process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        /* So that `pkill rankwise` counts as a signal to us alone. */
        prctl(PR_SET_NAME, "signal-witness");
        for (int number; getppid() == parent;)
            if ((number = sigwaitinfo(signals, NULL)) > 0 &&
                write(ends[1], &number, sizeof number) < 0)
                break;
        _exit(0);
    }
    close(ends[1]);
    return (struct witness){process, ends[0]};
}

static bool also_saw(struct witness witness, int signal_number)
{
    int number;
    while (poll(&(struct pollfd){witness.reports, POLLIN, 0}, 1, WITNESS_MILLISECONDS) > 0 &&
           read(witness.reports, &number, sizeof number) == sizeof number)
        if (number == signal_number)
            return true;
    return false;
}

static int wait_and_relay(pid_t child, const sigset_t *awaited)
{
    struct witness witness = start_witness(awaited);
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        int number = sigwaitinfo(awaited, NULL);
        if (number > 0 && number != SIGCHLD && !also_saw(witness, number))
            kill(child, number);
    }
    if (witness.process > 0 && kill(witness.process, SIGKILL) == 0)
        waitpid(witness.process, NULL, 0);
    return status;
}

int rw_run_as_child(char **command, rw_ending_listener *listener, void *context)
{
    static const int job_control[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};
    sigset_t awaited, before;
    sigfillset(&awaited);
    for (size_t i = 0; i < RW_LENGTH(job_control); i++)
        sigdelset(&awaited, job_control[i]);
    sigprocmask(SIG_BLOCK, &awaited, &before);
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    pid_t parent = getpid(), child = fork();
    /* SIGKILL cannot be relayed. */
    if (child == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() != parent)
        raise(SIGKILL);
    if (child <= 0) {
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &before, NULL);
        become(command);
    }
    int status = wait_and_relay(child, &awaited);
    signal(SIGPIPE, SIG_IGN);
    int exit_status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    listener(context, exit_status);
    if (WIFSIGNALED(status))
        end_by_signal(WTERMSIG(status));
    return exit_status;
}

/* A launcher may wait for our end of its pipes to close before it reaps the rank. */
static bool is_running(pid_t process)
{
    char path[64], line[256] = "";
    snprintf(path, sizeof path, "/proc/%ld/stat", (long)process);
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    const char *name_end = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
    fclose(file);
    return name_end && strncmp(name_end, ") Z", 3) != 0;
}

/* It keeps only standard error, so a launcher notices the rank's death as soon as ever. */
static _Noreturn void watch(pid_t process, rw_ending_listener *listener, void *context)
{
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    closefrom(STDERR_FILENO + 1);
    while (is_running(process))
        usleep(WATCH_MICROSECONDS);
    listener(context, -1);
    _exit(0);
}

void rw_run_in_place(char **command, rw_ending_listener *listener, void *context)
{
    pid_t process = getpid(), go_between = listener ? fork() : -1;
    if (go_between == 0) {
        if (fork() == 0)
            watch(process, listener, context);
        _exit(0);
    }
    if (go_between > 0)
        waitpid(go_between, NULL, 0);
    become(command);
}
