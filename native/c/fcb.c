/* The schedule reader, the conversation with the harness, and the result writer. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "locus.h"

enum { VERSION = 1, HEADER_WORDS = 8 };

fcb_run fcb;
static int64_t released;
static _Atomic int64_t closed_samples;

void fcb_die(const char *what) {
    perror(what);
    _exit(1);
}

/* Mapped rather than malloc'ed, to stay out of a runtime's own allocator. */
static void *buffer(int64_t count, size_t size, int flags) {
    void *memory = mmap(NULL, (size_t)count * size + 1, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    if (memory == MAP_FAILED) fcb_die("cannot allocate a buffer");
    return memory;
}

void fcb_load(void) {
    struct stat file;
    int fd = open(getenv("FCB_SCHEDULE"), O_RDONLY);
    if (fd < 0 || fstat(fd, &file)) fcb_die("cannot open the schedule");
    const int64_t *header = mmap(NULL, file.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
    if (header == MAP_FAILED || header[1] != VERSION) fcb_die("cannot read the schedule");
    close(fd);

    fcb.n_loci = header[2];
    fcb.n_ticks = header[3];
    fcb.n_intents = header[4];
    fcb.sample_every = header[6];
    fcb.sample_capacity = header[7];
    fcb.specs = (const fcb_spec *)(header + HEADER_WORDS);
    fcb.tick_ends = (const int64_t *)(fcb.specs + fcb.n_loci);
    fcb.intents = (const fcb_intent *)(fcb.tick_ends + fcb.n_ticks);
    const fcb_step *steps = (const fcb_step *)(fcb.intents + fcb.n_intents);

    fcb.loci = buffer(fcb.n_loci, sizeof *fcb.loci, MAP_POPULATE);
    fcb.received = buffer(fcb.n_ticks, sizeof *fcb.received, MAP_POPULATE);
    fcb.samples = buffer(fcb.n_intents, sizeof *fcb.samples, MAP_POPULATE);
    fcb.closed_samples = buffer(fcb.sample_capacity, sizeof *fcb.closed_samples, MAP_NORESERVE);
    for (int64_t id = 0; id < fcb.n_loci; id++) {
        fcb_locus *l = &fcb.loci[id];
        l->id = id;
        l->script = steps + fcb.specs[id].script_start;
        l->script_length = fcb.specs[id].script_length;
        for (int j = 0; j < 8; j++) l->state.words[j] = fcb_mix((uint32_t)(8 * id + j + 1));
    }
}

void fcb_ready(void) { dprintf(STDOUT_FILENO, "READY %d\n", VERSION); }

int64_t fcb_receive(const fcb_message *message) {
    if (message->kind == FCB_TICK) {
        fcb.received[message->a] = fcb_now();
        released = fcb.tick_ends[message->a];
    } else if (message->kind == FCB_PING) {
        dprintf(STDOUT_FILENO, "CLOCK %" PRId64 "\n", fcb_now());
    } else if (message->kind == FCB_ARM) {
        fcb.t0 = message->a;
        fcb.deadline = message->b;
    }
    return released;
}

void fcb_keep_closed_sample(fcb_closed_sample sample) {
    int64_t slot = atomic_fetch_add_explicit(&closed_samples, 1, memory_order_relaxed);
    if (slot < fcb.sample_capacity) fcb.closed_samples[slot] = sample;
}

void fcb_finish(int64_t entities) {
    FILE *out = fopen(getenv("FCB_RESULT"), "wb");
    if (!out) fcb_die("cannot create the result");
    int64_t kept = closed_samples < fcb.sample_capacity ? closed_samples : fcb.sample_capacity;
    int64_t header[] = {VERSION, entities, kept, closed_samples - kept};
    fputs("FCBRESLT", out);
    fwrite(header, sizeof header, 1, out);
    for (const fcb_locus *l = fcb.loci; l < fcb.loci + fcb.n_loci; l++) {
        const fcb_state *s = &l->state;
        int64_t state[12] = {s->generation, s->residency, s->transition, s->digest};
        for (int j = 0; j < 8; j++) state[4 + j] = s->words[j];
        fwrite(state, sizeof state, 1, out);
        fwrite(&l->counts, sizeof l->counts, 1, out);
    }
    fwrite(fcb.received, sizeof *fcb.received, fcb.n_ticks, out);
    fwrite(fcb.samples, sizeof *fcb.samples, fcb.n_intents, out);
    fwrite(fcb.closed_samples, sizeof *fcb.closed_samples, kept, out);
    if (ferror(out) || fclose(out)) fcb_die("cannot write the result");
    dprintf(STDOUT_FILENO, "DONE\n");
}
