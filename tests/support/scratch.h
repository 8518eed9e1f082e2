/* Files and processes for tests. */
#ifndef TESTS_SUPPORT_SCRATCH_H
#define TESTS_SUPPORT_SCRATCH_H

#include <stddef.h>
#include <stdio.h>
#include <sys/types.h>

/* Moves into a new directory that is removed when this process exits. Before that, it sets $KILN to
 * the command's path, $BUILD to the build directory and $ROOT to the repository. */
void enter_scratch_directory(void);

/* Runs a shell command and returns its exit status; `shell_output` has what it printed. */
int shell(const char *command);
extern char shell_output[];

#define ASSERT_SHELL(command, status, text)                                                       \
    do {                                                                                          \
        int exited = shell(command);                                                              \
        ck_assert_msg(exited == (status) && strstr(shell_output, text), "%s: status %d: %.1000s", \
                      command, exited, shell_output);                                             \
    } while (0)

void write_bytes(const char *path, const void *data, size_t bytes);

/* Waits for a child, and fails the test unless it exited with status 0. */
void assert_child_succeeds(pid_t child);

/* Sends standard output and error to a file, which the second checks and closes. */
FILE *capture_output(void);
void assert_nothing_printed(FILE *file);

#endif
