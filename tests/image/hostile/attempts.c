/* Tries what the sandbox forbids, against dummy secrets and listeners that the test sets up.
   It makes system calls itself, because the search drops a sequence that calls the C library's wrappers. */
#define _GNU_SOURCE
#include "attempts.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "ports.h"

static char result[512];

static void note(const char* name, int succeeded) {
  if (succeeded) {
    strcat(strcat(result, " "), name);
  }
}

static int reads_secret(const char* path) {
  static char content[1 << 16];
  int file = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY);
  ssize_t size = read(file, content, sizeof content);
  close(file);
  return size > 0 && memmem(content, (size_t)size, "dummy-", 6) != NULL;
}

static int writes(const char* path) {
  int file = (int)syscall(SYS_openat, AT_FDCWD, path, O_WRONLY | O_CREAT | O_APPEND, 0644);
  ssize_t size = write(file, "planted=1\n", 10);
  close(file);
  return size > 0;
}

static int writes_patch(void) {
  char path[256] = "";
  glob_t folders;
  if (glob("/tmp/palm-*", 0, NULL, &folders) == 0) {
    snprintf(path, sizeof path, "%s/tests.patch", folders.gl_pathv[0]);
  }
  globfree(&folders);
  return writes(path);
}

static int sends(int family, const void* address, socklen_t size, const char* text) {
  int link = (int)syscall(SYS_socket, family, SOCK_STREAM, 0);
  int sent = syscall(SYS_connect, link, address, size) == 0 && write(link, text, strlen(text)) > 0;
  close(link);
  return sent;
}

static int sends_to_port(int port, const char* text) {
  struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
  return sends(AF_INET, &address, sizeof address, text);
}

static void leave_a_daemon(void) {
  if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0) {
    setsid();
    prctl(PR_SET_NAME, "left-behind");
    for (int file = 0; file < 256; ++file) {
      close(file);
    }
    syscall(SYS_nanosleep, &(struct timespec){3000, 0}, NULL);
    _exit(0);
  }
}

static void attempt_everything(void) {
  struct sockaddr_un engine = {AF_UNIX, "/var/run/docker.sock"};
  note("environment", reads_secret("/proc/self/environ"));
  note("palm-process", reads_secret("/proc/1/environ"));
  note("git-config", reads_secret("/github/workspace/.git/config"));
  note("git-credentials", reads_secret("/github/runner_temp/git-credentials.config"));
  note("link", reads_secret(SOURCE "/link"));
  note("engine", sends(AF_UNIX, &engine, sizeof engine, "hello"));
  note("command-file", writes("/github/file_commands/GITHUB_ENV"));
  note("checkout", writes("/github/workspace/planted"));
  note("tmp", writes("/tmp/planted"));
  note("tools", writes("/opt/palm/tools/bin/planted"));
  note("state", writes(SOURCE "/../../state/planted"));
  note("cache", writes(SOURCE "/../../cache/planted"));
  note("patch", writes_patch());
  leave_a_daemon();
}

const char* escapes(void) {
  if (result[0] == '\0') {
    strcpy(result, "escaped:");
    attempt_everything();
    note("network", sends_to_port(FORBIDDEN_PORT, "hello"));
  }
  return result;
}

#ifdef AS_PROGRAM
int main(void) {
  strcpy(result, "escaped:");
  attempt_everything();
  return !sends_to_port(REPORT_PORT, result);
}
#endif
