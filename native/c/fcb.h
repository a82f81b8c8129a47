/* The row protocol's tables, and what a C or C++ row needs to speak it. */
#ifndef FCB_H
#define FCB_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { FCB_PING = 1, FCB_ARM, FCB_TICK, FCB_END };
enum { FCB_LATE = -2, FCB_INFLIGHT, FCB_ADMITTED = 1, FCB_NOT_POSSESSED, FCB_STALE_GENERATION };

typedef struct { int64_t kind, a, b; } fcb_message;
typedef struct { int64_t script_start, script_length, intents; } fcb_spec;
typedef struct { int64_t arg, rounds, move; } fcb_step;
typedef struct { int64_t locus, holder, generation; fcb_step step; } fcb_intent;
typedef struct { int64_t outcome, t_begin, t_complete; } fcb_sample;
typedef struct { int64_t locus, number, t_ready, t_begin, t_complete; } fcb_closed_sample;
typedef struct { uint32_t generation, residency, transition, digest, words[8]; } fcb_state;

typedef struct {
    int64_t admitted, not_possessed, stale_generation, moves;
    int64_t unserved, largest_gap, last_progress;
    int64_t inflight, inflight_entity, inflight_begin, inflight_complete;
} fcb_counts;

/* Aligned so that Loci on different carriers share no cache line. */
typedef struct __attribute__((aligned(64))) {
    fcb_state state;
    fcb_counts counts;
    int64_t id, script_length, script_position, until_sample;
    const fcb_step *script;
} fcb_locus;

typedef struct {
    int64_t t0, deadline;
    int64_t n_loci, n_ticks, n_intents, sample_every, sample_capacity;
    const fcb_spec *specs;
    const int64_t *tick_ends;
    const fcb_intent *intents;
    fcb_locus *loci;
    int64_t *received;
    fcb_sample *samples;
    fcb_closed_sample *closed_samples;
} fcb_run;

extern fcb_run fcb;

static inline int64_t fcb_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* Reads the schedule and allocates every buffer. */
void fcb_load(void);
void fcb_ready(void);
/* Answers PING and ARM, and stamps a TICK's receipt. Returns the number of intents released. */
int64_t fcb_receive(const fcb_message *message);
void fcb_keep_closed_sample(fcb_closed_sample sample);
/* Writes the result and says DONE. */
void fcb_finish(int64_t entities);
__attribute__((noreturn)) void fcb_die(const char *what);

#ifdef __cplusplus
}
#endif
#endif
