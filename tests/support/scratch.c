#include "tests/support/scratch.h"

#include "tests/support/suite.h"
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

char shell_output[1 << 16];

static char directory[PATH_MAX];
static pid_t owner;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_directory(void) {
    if (getpid() == owner) nftw(directory, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void export_path(const char *name, const char *folder, const char *rest) {
    char path[PATH_MAX], resolved[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, rest);
    ck_assert_msg(realpath(path, resolved), "%s does not exist", path);
    setenv(name, resolved, 1);
}

void enter_scratch_directory(void) {
    const char *build = getenv("KILN_TEST_BUILD"), *temporary = getenv("TMPDIR");
    export_path("KILN", build ? build : "build", "bin/kiln");
    export_path("BUILD", build ? build : "build", ".");
    export_path("ROOT", ".", ".");
    snprintf(directory, sizeof directory, "%s/kiln-test-XXXXXX", temporary ? temporary : P_tmpdir);
    ck_assert(mkdtemp(directory) && chdir(directory) == 0);
    owner = getpid();
    atexit(remove_directory);
}

int shell(const char *command) {
    char *line;
    ck_assert_int_gt(asprintf(&line, "exec 2>&1; %s", command), 0);
    FILE *output = popen(line, "r"); /* NOLINT(cert-env33-c): the tests' own commands */
    free(line);
    if (!output) abort();
    shell_output[fread(shell_output, 1, sizeof shell_output - 1, output)] = '\0';
    int status = pclose(output);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

void write_bytes(const char *path, const void *data, size_t bytes) {
    FILE *file = fopen(path, "wb");
    ck_assert(file && fwrite(data, 1, bytes, file) == bytes && fclose(file) == 0);
}

void assert_child_succeeds(pid_t child) {
    int status = -1;
    ck_assert(child > 0 && waitpid(child, &status, 0) == child);
    ck_assert_msg(WIFEXITED(status) && WEXITSTATUS(status) == 0, "the child ended with status %#x",
                  status);
}

FILE *capture_output(void) {
    FILE *file = tmpfile();
    ck_assert_ptr_nonnull(file);
    fflush(NULL);
    ck_assert(dup2(fileno(file), STDOUT_FILENO) >= 0 && dup2(fileno(file), STDERR_FILENO) >= 0);
    return file;
}

void assert_nothing_printed(FILE *file) {
    char text[256] = "";
    fflush(NULL);
    ck_assert_msg(pread(fileno(file), text, sizeof text - 1, 0) == 0, "printed: %s", text);
    fclose(file);
}
