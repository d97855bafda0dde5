/* Reading a damaged SPOOL_FILE page by page, without Berkeley DB and without the log. */
#pragma once

#include "base/map.h"
#include "spool/checksum.h"

struct salvaged {
    uint64_t age; /* the place in the log of its page's last change */
    bool sound;
    uint32_t key_size, data_size;
    unsigned char bytes[]; /* the key, and the data if it is sound */
};

struct salvage {
    struct map records; /* by key */
    /* Of struct spool_key: the last key before, and the first after, each stretch of pages that cannot be read. */
    struct vec gap_starts, gap_ends;
    struct totals committed, found;
    bool has_totals;
    uint64_t damaged; /* records that are not sound, and are missing from `found` */
};

/* A page that cannot be read is passed over. */
int salvage_read(const char *directory, struct salvage *ret, struct error *err);
/* The same, after as much of the log as can be applied. That changes the files, so give it a copy. */
int salvage_recover(const char *directory, struct salvage *ret, struct error *err);
/* Whether the records are those of one commit, all of them. */
bool salvage_adds_up(const struct salvage *salvage);
/* The keys on either side of a gap; NULL where it reaches an end of the spool. */
typedef void gap_reader(const struct spool_key *after, const struct spool_key *before, void *context);
void salvage_each_gap(const struct salvage *salvage, gap_reader *reader, void *context);
struct spool_key salvaged_key(const struct salvaged *record);
void salvage_free(struct salvage *salvage);
