/* One pthread per Locus, woken through a futex-backed semaphore. The main thread is the ingress. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>

#include "../c/locus.h"

enum { STOP = -1, STACK_BYTES = 128 * 1024 };

/* The queue has room for all that the schedule will send, so the ingress never waits. */
typedef struct __attribute__((aligned(64))) {
    sem_t waiting;
    int32_t *queue, *tail;
    fcb_locus *locus;
    pthread_t thread;
} mailbox;

static mailbox *mailboxes;
static sem_t started;

static void await(sem_t *semaphore) {
    while (sem_wait(semaphore)) continue;
}

static void post(mailbox *box, int32_t number) {
    *box->tail++ = number;
    sem_post(&box->waiting);
}

static void *entity(void *argument) {
    mailbox *box = argument;
    fcb_locus *locus = box->locus;
    sem_post(&started);
    for (const int32_t *head = box->queue;; head++) {
        await(&box->waiting);
        if (*head == STOP) return NULL;
        if (locus->script_length) while (fcb_cycle(locus, locus->id)) continue;
        else fcb_serve(locus, *head, locus->id);
    }
}

static void start_entities(void) {
    mailboxes = aligned_alloc(64, fcb.n_loci * sizeof *mailboxes);
    int64_t slots = fcb.n_intents + fcb.n_loci;
    int32_t *queues = malloc(slots * sizeof *queues);
    if (!mailboxes || !queues) fcb_die("cannot allocate the queues");
    memset(queues, STOP, slots * sizeof *queues);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sem_init(&started, 0, 0);
    for (int64_t id = 0; id < fcb.n_loci; id++) {
        mailbox *box = &mailboxes[id];
        sem_init(&box->waiting, 0, 0);
        box->queue = box->tail = queues;
        box->locus = &fcb.loci[id];
        queues += fcb.specs[id].intents + 1;
        errno = pthread_create(&box->thread, &attributes, entity, box);
        if (errno) fcb_die("cannot start a thread for every Locus; raise `ulimit -u` or use fewer");
    }
    for (int64_t id = 0; id < fcb.n_loci; id++) await(&started);
}

int main(void) {
    fcb_load();
    start_entities();
    fcb_ready();
    int64_t next = 0;
    for (fcb_message message; fread(&message, sizeof message, 1, stdin);) {
        for (int64_t released = fcb_receive(&message); next < released; next++)
            post(&mailboxes[fcb.intents[next].locus], (int32_t)next);
        if (message.kind != FCB_END) continue;
        for (int64_t id = 0; id < fcb.n_loci; id++) post(&mailboxes[id], STOP);
        for (int64_t id = 0; id < fcb.n_loci; id++) pthread_join(mailboxes[id].thread, NULL);
        fcb_finish(fcb.n_loci);
    }
    return 0;
}
