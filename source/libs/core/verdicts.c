#include "core/verdicts.h"

#include "core/output.h"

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

enum verdict verdict_of(const struct core *core, uint32_t job)
{
    const struct page *page = idmap_get(&core->verdicts, page_of(job));
    if (!page)
        return core->verdicts.count >= MOST_PAGES ? VERDICT_FORGOTTEN : VERDICT_UNKNOWN;
    return page->bits[job % JOBS_A_PAGE / 4] >> job % 4 * 2 & 3;
}

/* The page after the newest is the oldest, also when the job numbers have wrapped. */
static void drop_oldest(struct core *core)
{
    uint32_t number = page_of(core->last.job);
    struct page *page = idmap_next(&core->verdicts, &number);
    if (!page) {
        number = 0;
        page = idmap_next(&core->verdicts, &number);
    }
    idmap_set(&core->verdicts, number, NULL);
    ids_add(&core->changed_verdicts, number);
    free(page);
}

void verdict_set(struct core *core, uint32_t job, enum verdict verdict)
{
    if (!idmap_get(&core->verdicts, page_of(job))) {
        if (core->verdicts.count >= MOST_PAGES)
            drop_oldest(core);
        idmap_set(&core->verdicts, page_of(job), xcalloc(1, sizeof(struct page)));
    }
    unsigned char *byte = &((struct page *)idmap_get(&core->verdicts, page_of(job)))->bits[job % JOBS_A_PAGE / 4];
    *byte = (unsigned char)((*byte & ~(3U << job % 4 * 2)) | verdict << job % 4 * 2);
    ids_add(&core->changed_verdicts, page_of(job));
}

void verdicts_flush(struct core *core)
{
    for (uint32_t i = 0; i < core->changed_verdicts.count; i++) {
        struct spool_key key = number_key(TABLE_VERDICT, core->changed_verdicts.items[i]);
        const struct page *page = idmap_get(&core->verdicts, core->changed_verdicts.items[i]);
        if (page)
            spool_batch_put(&core->records, &key, page, sizeof *page);
        else
            record_remove(core, &key);
    }
    ids_free(&core->changed_verdicts);
}

int verdicts_read(const struct spool_key *key, const void *data, size_t size, void *context, struct error *err)
{
    uint64_t number = spool_key_number(key, 1);
    if (size != sizeof(struct page) || number == 0 || number > page_of(RANGE_MAX))
        return error_set(err, -EBADMSG, "a page of verdicts is damaged");
    idmap_set(&((struct core *)context)->verdicts, (uint32_t)number, memcpy(xmalloc(size), data, size));
    return 0;
}

void verdicts_free(struct core *core)
{
    void *page;
    for (uint32_t number = 0; (page = idmap_next(&core->verdicts, &number));)
        free(page);
    idmap_free(&core->verdicts);
    ids_free(&core->changed_verdicts);
}

bool core_verdict(const struct core *core, uint32_t id, bool *ret_failed)
{
    enum verdict verdict = id <= RANGE_MAX ? verdict_of(core, id) : VERDICT_UNKNOWN;
    *ret_failed = verdict == VERDICT_FAILURE;
    return verdict == VERDICT_FAILURE || verdict == VERDICT_SUCCESS;
}
