// hog MIB [STEP_MIB EVERY_MS [DELAY_S]] holds MIB of touched memory, then grows by STEP_MIB
// every EVERY_MS. With no arguments it only waits, which makes it the sandbox image too.
//
// hog grow MIB, run in the same container, has the hog that is process 1 take MIB more (or give
// some back, if negative) and returns once it has.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { PAGE = 4096, MAX_MIB = 64 << 10, REPLY_SECONDS = 120 };

static char *arena;
static long held_mib;
static sigset_t requests;

static void fail(const char *what) {
  perror(what);
  exit(1);
}

static void grow(long mib) {
  long target = held_mib + mib;
  if (target < 0) target = 0;
  if (target > MAX_MIB) target = MAX_MIB;
  // One byte a page charges the same memory as filling it, and is much quicker under emulation.
  for (long at = held_mib << 20; at < target << 20; at += PAGE) ((volatile char *)arena)[at] = 1;
  if (target < held_mib) madvise(arena + (target << 20), (held_mib - target) << 20, MADV_DONTNEED);
  held_mib = target;
}

static void request_growth(int mib) {
  if (sigqueue(1, SIGUSR1, (union sigval){.sival_int = mib}) < 0) fail("hog: signal process 1");
  if (sigtimedwait(&requests, NULL, &(struct timespec){.tv_sec = REPLY_SECONDS}) < 0) fail("hog: no reply");
}

// Serves one request, or none if the timeout passes first. A null timeout waits for ever.
static void serve(const struct timespec *timeout) {
  siginfo_t request;
  if (sigtimedwait(&requests, &request, timeout) < 0 || request.si_code != SI_QUEUE) return;
  grow(request.si_value.sival_int);
  kill(request.si_pid, SIGUSR1);
}

static void quit(int signal) { (void)signal; _exit(0); }

int main(int argc, char **argv) {
  signal(SIGTERM, quit);
  sigemptyset(&requests);
  sigaddset(&requests, SIGUSR1);
  sigprocmask(SIG_BLOCK, &requests, NULL);
  if (argc == 3 && strcmp(argv[1], "grow") == 0) {
    request_growth(atoi(argv[2]));
    return 0;
  }

  arena = mmap(NULL, (size_t)MAX_MIB << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (arena == MAP_FAILED) fail("hog: mmap");
  if (argc > 1) grow(atol(argv[1]));
  if (argc > 4) sleep(atoi(argv[4]));
  while (argc > 3) {
    long ms = atol(argv[3]);
    serve(&(struct timespec){.tv_sec = ms / 1000, .tv_nsec = ms % 1000 * 1000000});
    grow(atol(argv[2]));
  }
  for (;;) serve(NULL);
}
