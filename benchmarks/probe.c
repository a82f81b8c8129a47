/* `probe` prints the nanoseconds that two clock reads take. `probe N` spins on N threads. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "../native/c/fcb.h"

enum { PAIRS = 10 * 1000 * 1000 };

static void *spin(void *unused) {
    while (fcb_now()) continue;
    return unused;
}

int main(int argc, char **argv) {
    if (argc > 1) {
        pthread_t thread;
        for (int n = 1; n < atoi(argv[1]); n++) pthread_create(&thread, NULL, spin, NULL);
        puts("spinning");
        fflush(stdout);
        spin(NULL);
    }
    int64_t first = fcb_now();
    for (int n = 0; n < PAIRS; n++) fcb_now(), fcb_now();
    printf("%f\n", (double)(fcb_now() - first) / PAIRS);
    return 0;
}
