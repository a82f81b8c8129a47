/* The transition and the boundary law. Inline, because this is the measured path. */
#ifndef FCB_LOCUS_H
#define FCB_LOCUS_H

#include <string.h>

#include "fcb.h"

static inline uint32_t fcb_mix(uint32_t x) {
    x ^= x >> 16;
    x *= 0x045D9F3Bu;
    return x ^ (x >> 16);
}

static inline uint32_t fcb_work(uint32_t w, int64_t rounds) {
    while (rounds-- > 0) w = fcb_mix(w + 0x9E3779B9u);
    return w;
}

static inline int fcb_transition(fcb_state *s, const fcb_intent *intent) {
    if (intent->holder != s->residency) return FCB_NOT_POSSESSED;
    if (intent->generation != s->generation) return FCB_STALE_GENERATION;
    uint32_t words[8];
    memcpy(words, s->words, sizeof words);
    uint32_t slot = s->transition % 8;
    words[slot] += fcb_work((uint32_t)intent->step.arg, intent->step.rounds) ^ s->transition;
    s->digest += fcb_mix(words[slot] + s->generation);
    s->transition++;
    if (intent->step.move) {
        s->generation++;
        s->residency = (s->residency + 1) % 4;
    }
    memcpy(s->words, words, sizeof words);
    return FCB_ADMITTED;
}

/* The clock never goes back, so an entity that has met the deadline finds every later intent late. */
static inline fcb_sample fcb_attempt(fcb_locus *l, const fcb_intent *intent, int64_t entity) {
    fcb_counts *counts = &l->counts;
    fcb_sample sample = {FCB_LATE, fcb_now(), 0};
    if (sample.t_begin > fcb.deadline) return sample;
    fcb_state before = l->state;
    sample.outcome = fcb_transition(&l->state, intent);
    sample.t_complete = fcb_now();
    if (sample.t_complete > fcb.deadline) {
        l->state = before;
        counts->inflight++;
        counts->inflight_entity = entity;
        counts->inflight_begin = sample.t_begin;
        counts->inflight_complete = sample.t_complete;
        sample.outcome = FCB_INFLIGHT;
    } else if (sample.outcome == FCB_ADMITTED) {
        counts->admitted++;
        counts->moves += intent->step.move;
    } else if (sample.outcome == FCB_NOT_POSSESSED) {
        counts->not_possessed++;
    } else {
        counts->stale_generation++;
    }
    return sample;
}

/* One open-loop intent. */
static inline void fcb_serve(fcb_locus *l, int64_t number, int64_t entity) {
    fcb_sample sample = fcb_attempt(l, &fcb.intents[number], entity);
    if (sample.outcome == FCB_LATE) l->counts.unserved++;
    else if (sample.outcome != FCB_INFLIGHT) fcb.samples[number] = sample;
}

/* One closed-loop transition. False once the deadline has stopped the Locus. */
static inline bool fcb_cycle(fcb_locus *l, int64_t entity) {
    fcb_intent own = {l->id, l->state.residency, l->state.generation, l->script[l->script_position]};
    fcb_sample sample = fcb_attempt(l, &own, entity);
    if (sample.outcome != FCB_ADMITTED) return false;
    fcb_counts *counts = &l->counts;
    int64_t ready = counts->last_progress;
    int64_t gap = ready ? sample.t_complete - ready : 0;
    if (gap > counts->largest_gap) counts->largest_gap = gap;
    counts->last_progress = sample.t_complete;
    if (l->until_sample-- == 0) {
        l->until_sample = fcb.sample_every - 1;
        fcb_closed_sample kept = {l->id, counts->admitted - 1, ready, sample.t_begin, sample.t_complete};
        fcb_keep_closed_sample(kept);
    }
    if (++l->script_position == l->script_length) l->script_position = 0;
    return true;
}

#endif
