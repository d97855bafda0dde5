/* One load of what waits in a saved cluster. */
#pragma once

#include "client/session.h"

struct move {
    struct session session;
    const char *folder;
    bool verify_only;
    struct ids reservations; /* those that are here */
    struct map owners;       /* of struct identity, by user and group */
    struct map lost;         /* of struct buf: who has come without an option, by its name */
    struct strv left, held;  /* the lines of the report */
};

void move_free(struct move *move);
/* The caller frees it. */
char *move_path(const struct move *move, const char *name);
/* `replies` gets a struct note for each of the `count` things in the request. */
int move_send(struct move *move, struct import *request, const struct buf *scripts, uint32_t count, struct vec *replies,
              struct error *err);
void replies_free(struct vec *replies);
/* Gives an owner that has only names its numbers and groups. Without a group, it gets the user's own. */
int move_identify(struct move *move, struct identity *owner, struct error *err);

/* What is done, or would be. */
void move_say(const struct move *move, const char *format, ...) PRINTF(2, 3);
void move_leave(struct move *move, const char *format, ...) PRINTF(2, 3);
void move_lose(struct move *move, const char *noun, uint32_t id, const struct strv *options);
void move_report(const struct move *move);
