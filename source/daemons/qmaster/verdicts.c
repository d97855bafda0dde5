#include "verdicts.h"

#include "store.h"

#define JOBS_A_PAGE 512
#define MOST_PAGES 8192

struct page {
    unsigned char bits[JOBS_A_PAGE / 4];
};

/* Counted from 1, as an idmap has no entry 0. */
static uint32_t page_of(uint32_t job)
{
    return job / JOBS_A_PAGE + 1;
}

enum verdict verdict_of(const struct master *master, uint32_t job)
{
    const struct page *page = idmap_get(&master->verdicts, page_of(job));
    return page ? page->bits[job % JOBS_A_PAGE / 4] >> job % 4 * 2 & 3 : VERDICT_UNKNOWN;
}

/* The page after the newest is the oldest, also when the job numbers have wrapped. */
static void drop_oldest(struct master *master)
{
    uint32_t number = page_of(master->last_job);
    struct page *page = idmap_next(&master->verdicts, &number);
    if (!page) {
        number = 0;
        page = idmap_next(&master->verdicts, &number);
    }
    idmap_set(&master->verdicts, number, NULL);
    ids_add(&master->changed_verdicts, number);
    free(page);
}

void verdict_set(struct master *master, uint32_t job, enum verdict verdict)
{
    if (!idmap_get(&master->verdicts, page_of(job))) {
        if (master->verdicts.count >= MOST_PAGES)
            drop_oldest(master);
        idmap_set(&master->verdicts, page_of(job), xcalloc(1, sizeof(struct page)));
    }
    unsigned char *byte = &((struct page *)idmap_get(&master->verdicts, page_of(job)))->bits[job % JOBS_A_PAGE / 4];
    *byte = (unsigned char)((*byte & ~(3U << job % 4 * 2)) | verdict << job % 4 * 2);
    ids_add(&master->changed_verdicts, page_of(job));
}

void verdicts_flush(struct master *master)
{
    for (uint32_t i = 0; i < master->changed_verdicts.count; i++) {
        struct spool_key key = number_key(TABLE_VERDICT, master->changed_verdicts.items[i]);
        const struct page *page = idmap_get(&master->verdicts, master->changed_verdicts.items[i]);
        if (page)
            store_put_bytes(master, &key, page, sizeof *page);
        else
            store_remove(master, &key);
    }
    ids_free(&master->changed_verdicts);
}

static int read_page(const struct spool_key *key, const void *data, size_t size, void *context, struct error *err)
{
    uint64_t number = spool_key_number(key, 1);
    if (size != sizeof(struct page) || number == 0 || number > page_of(RANGE_MAX))
        return error_set(err, -EBADMSG, "a page of verdicts is damaged");
    idmap_set(&((struct master *)context)->verdicts, (uint32_t)number, memcpy(xmalloc(size), data, size));
    return 0;
}

int verdicts_load(struct master *master, struct error *err)
{
    return store_scan(master, TABLE_VERDICT, read_page, err);
}
