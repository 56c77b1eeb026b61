/* Handing the newest of a stream of values from one thread to another, where neither ever waits: a triple buffer.
 * The values lie in an array of the caller's, and the mailbox says which slot each side may use. */
#ifndef HSB_SCENE_HAPTICS_MAILBOX_H
#define HSB_SCENE_HAPTICS_MAILBOX_H

#include <stdatomic.h>
#include <stdbool.h>

enum { MAILBOX_SLOTS = 3, MAILBOX_UNREAD = 4 };

_Static_assert(ATOMIC_INT_LOCK_FREE == 2, "a mailbox must not lock");

typedef struct mailbox {
    unsigned writing;    /* the writer's slot */
    unsigned reading;    /* the reader's */
    atomic_uint waiting; /* the third, with MAILBOX_UNREAD if it is newer than the reader's */
} mailbox;

static inline void mailbox_open(mailbox *post)
{
    post->writing = 0;
    post->reading = 1;
    atomic_init(&post->waiting, 2);
}

/* Gives up the slot `writing`, which has been filled, for another. */
static inline void mailbox_send(mailbox *post)
{
    const unsigned sent = post->writing | MAILBOX_UNREAD;
    post->writing = atomic_exchange_explicit(&post->waiting, sent, memory_order_acq_rel) % MAILBOX_UNREAD;
}

/* For the reader: whether there is a newer value than the one in the slot `reading`. */
static inline bool mailbox_has_news(const mailbox *post)
{
    return atomic_load_explicit(&post->waiting, memory_order_relaxed) >= MAILBOX_UNREAD;
}

/* Makes `reading` the slot of the newest value. False if it was already. */
static inline bool mailbox_receive(mailbox *post)
{
    if (!mailbox_has_news(post)) {
        return false;
    }
    post->reading = atomic_exchange_explicit(&post->waiting, post->reading, memory_order_acq_rel) % MAILBOX_UNREAD;
    return true;
}

#endif
