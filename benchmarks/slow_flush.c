/* Preloaded into a server, this makes every flush of its disk take 4 ms in all, as on a cloud volume. */
#define _GNU_SOURCE
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static int flush_slowly(long call, int file) {
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &end);
    end.tv_nsec += 4000000;
    end.tv_sec += end.tv_nsec / 1000000000;
    end.tv_nsec %= 1000000000;
    int result = syscall(call, file);
    if (result == 0) clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL);
    return result;
}

int fsync(int file) { return flush_slowly(SYS_fsync, file); }
int fdatasync(int file) { return flush_slowly(SYS_fdatasync, file); }
