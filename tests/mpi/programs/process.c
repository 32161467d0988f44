/* What a rank does as a Unix process, which the recorder must leave as it is. */
#include "scenario.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void children(void)
{
    int status;
    send_to_self(1);
    pid_t child = fork();
    /* exit, not _exit, so that the child runs any clean-up that the recorder registered. */
    if (child == 0)
        exit(5);
    EXPECT(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 5);
    status = system("exit 6");
    EXPECT(WIFEXITED(status) && WEXITSTATUS(status) == 6);
    send_to_self(2);
}

static void on_termination(int number)
{
    static const char message[] = "handler ran\n";
    (void)number;
    _exit(write(STDOUT_FILENO, message, sizeof message - 1) > 0 ? 42 : 1);
}

static void terminated(void)
{
    send_to_self(1);
    kill(getpid(), SIGTERM);
    pause();
}

static void signal_state(void)
{
    sigset_t blocked;
    send_to_self(1);
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    for (int number = 1; number <= SIGSYS; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        printf("signal %d: default %d, ignored %d, blocked %d\n", number,
               action.sa_handler == SIG_DFL, action.sa_handler == SIG_IGN,
               sigismember(&blocked, number));
    }
}

/* Enough calls to move the open block, and then to use up the size budget. */
static void kept_errno(void)
{
    for (int i = 0; i < 300 * 1000; i++) {
        errno = EDOM;
        MPI_Send(NULL, 0, MPI_BYTE, MPI_PROC_NULL, (int)(random() % 30000), WORLD);
        EXPECT(errno == EDOM);
    }
}

static void changed_directory(void)
{
    EXPECT(chdir("elsewhere") == 0);
    send_to_self(1);
}

int main(int argc, char **argv)
{
    static const struct scenario table[] = {
        {"children", children},
        {"terminated", terminated},
        {"signal_state", signal_state},
        {"kept_errno", kept_errno},
        {"changed_directory", changed_directory},
        {NULL, NULL},
    };
    signal(SIGTERM, on_termination);
    return play_scenario(argc, argv, table, MPI_THREAD_SINGLE);
}
