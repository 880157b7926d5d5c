/* Preloaded into a server, this makes every flush of its disk take 4 ms longer, as on a cloud volume. */
#define _GNU_SOURCE
#include <sys/syscall.h>
#include <unistd.h>

static int flush_slowly(long call, int file) {
    usleep(4000);
    return syscall(call, file);
}

int fsync(int file) { return flush_slowly(SYS_fsync, file); }
int fdatasync(int file) { return flush_slowly(SYS_fdatasync, file); }
