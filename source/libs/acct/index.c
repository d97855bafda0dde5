/* A segment covers 4 blocks, or eight times those of the level below, and starts at a multiple of its size. So a
 * file's size alone says which segments it should have, there are at most seven on each level but the highest, and
 * writers that meet make equal files. Nothing is locked, and no segment is ever rewritten. */
#include "acct/index.h"

#include "acct/seal.h"
#include "acct/segment.h"
#include "base/text.h"

#include <time.h>

#define LEAST_BLOCKS ((uint32_t)(ACCT_INDEX_STEP_BYTES / ACCT_BLOCK_BYTES))
#define FAN_OUT 8
#define MOST_BLOCKS (LEAST_BLOCKS * FAN_OUT * FAN_OUT * FAN_OUT * FAN_OUT)
/* Below this a scan is quick, and the file often a passing copy that should get no directory beside it. */
#define LEAST_BYTES_UNASKED (64 * MIB)
#define ABANDONED_AFTER_SECONDS 3600

struct walk {
    struct acct_scan *scan;
    struct acct_input *input;
    struct acct_plan *plan; /* its `first` is how far the walk has come */
    int directory;
    uint64_t generation;
    bool writable, changed;
    int rc; /* of the first failure to write */
    struct error *err;
};

/* The size of the segment that starts at `first` in a file of `end` whole blocks; 0 if there is none. */
static uint32_t due_blocks(uint32_t first, uint32_t end)
{
    uint32_t blocks = MOST_BLOCKS;
    while (blocks >= LEAST_BLOCKS && (first % blocks || first + blocks > end))
        blocks /= FAN_OUT;
    return blocks >= LEAST_BLOCKS ? blocks : 0;
}

static uint32_t whole_blocks(const struct acct_input *input)
{
    return (uint32_t)(input->facts.stx_size / ACCT_BLOCK_BYTES);
}

static int use_segment(struct walk *walk, struct segment_place place)
{
    const struct acct_bounds *bounds = &walk->scan->bounds;
    AUTO(segment_close) struct segment segment;
    int rc = segment_open(&segment, walk->directory, walk->input, place);
    if (rc < 0 || (rc = segment_choose(&segment, bounds, &walk->plan->chosen)) < 0)
        return rc;
    acct_damage_extend(&walk->scan->damage, bounds->has_job ? &segment.head.jobless : &segment.head.damage);
    walk->plan->first += place.blocks;
    return 0;
}

/* A reader who finds a segment missing may still find the smaller ones that it is to replace. */
static bool cover(struct walk *walk, uint32_t blocks)
{
    struct segment_place place = { walk->generation, walk->plan->first, blocks };
    int rc = use_segment(walk, place);
    if (rc < 0 && rc != -EILSEQ && walk->writable) {
        walk->rc = segment_make(walk->directory, walk->input, place, walk->scan, walk->err);
        walk->writable = walk->rc == 0;
        walk->changed |= walk->writable;
        rc = walk->writable ? use_segment(walk, place) : rc;
    }
    if (rc == 0 || rc == -EILSEQ)
        return rc == 0;
    for (unsigned i = 0; i < FAN_OUT; i++)
        if (blocks == LEAST_BLOCKS || !cover(walk, blocks / FAN_OUT))
            return false;
    return true;
}

/* Removes the segments that larger ones replace, those beyond a rotated file's end, and what a killed writer left. */
static void sweep(const struct walk *walk)
{
    AUTO(strv_free) struct strv names = { 0 };
    struct stat now, facts;
    /* Another writer may know a longer file. */
    if (fstat(walk->input->fd, &now) < 0 ||
        (uint64_t)now.st_size / ACCT_INDEX_STEP_BYTES != walk->input->facts.stx_size / ACCT_INDEX_STEP_BYTES ||
        directory_list(walk->directory, ".", &names) < 0)
        return;
    EACH (char, name, &names) {
        char *plus;
        uint32_t first = (uint32_t)strtoul(name, &plus, 10), due = 0, at = first - first % MOST_BLOCKS;
        if (*plus == '+') {
            uint32_t blocks = (uint32_t)strtoul(plus + 1, NULL, 10);
            while ((due = due_blocks(at, whole_blocks(walk->input))) && at < first)
                at += due;
            if (at != first || due != blocks)
                segment_remove(walk->directory, first, blocks);
        } else if (text_after(name, "new-") && fstatat(walk->directory, name, &facts, AT_SYMLINK_NOFOLLOW) == 0 &&
                   facts.st_mtime < time(NULL) - ABANDONED_AFTER_SECONDS) {
            unlinkat(walk->directory, name, 0);
        }
    }
}

/* Whoever can write the index can hide records, so it must belong to someone who could change the file anyway. */
static int open_directory(struct walk *walk, bool create)
{
    const struct acct_input *input = walk->input;
    AUTO(freep) char *path = xasprintf("%s" ACCT_INDEX_SUFFIX, input->path);
    struct stat facts;
    bool made = create && mkdir(path, 0755) == 0;
    if (create && !made && errno != EEXIST)
        return error_errno(walk->err, "cannot make %s", path);
    walk->directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (walk->directory < 0 || fstat(walk->directory, &facts) < 0 || (made && fchmod(walk->directory, 0755) < 0))
        return error_errno(walk->err, "cannot open %s", path);
    if ((facts.st_uid != input->facts.stx_uid && facts.st_uid != 0) || facts.st_mode & (S_IWGRP | S_IWOTH))
        return error_set(walk->err, -EPERM, "%s is not used, because others than the file's owner can write it", path);
    if (walk->writable && faccessat(walk->directory, ".", W_OK, AT_EACCESS) < 0) {
        walk->rc = error_errno(walk->err, "cannot write %s", path);
        walk->writable = false;
    }
    return 0;
}

static int walk_index(struct walk *walk, bool create)
{
    const struct statx *facts = &walk->input->facts;
    /* Root works as the file's owner, who can then keep the index up, and can lead root nowhere with a link. */
    bool as_owner = geteuid() == 0 && facts->stx_uid != 0;
    walk->directory = -1;
    walk->writable = geteuid() == 0 || geteuid() == facts->stx_uid;
    if (as_owner)
        files_act_as(facts->stx_uid, facts->stx_gid);
    int rc = open_directory(walk, create && walk->writable);
    walk->generation = rc == 0 ? seal_check(walk->directory, walk->input) : 0;
    if (rc == 0 && !walk->generation && walk->writable)
        rc = seal_renew(walk->directory, walk->input, &walk->generation, walk->err);
    for (uint32_t blocks; walk->generation && (blocks = due_blocks(walk->plan->first, whole_blocks(walk->input)));)
        if (!cover(walk, blocks))
            break;
    if (rc == 0 && walk->writable && (walk->changed || walk->scan->index == INDEX_ALWAYS))
        sweep(walk);
    closep(&walk->directory);
    if (as_owner)
        files_act_as(0, getegid());
    return rc < 0 ? rc : walk->rc == -EAGAIN ? 0 : walk->rc;
}

/* Takes a plan for the whole file. Of the start that the index covers it leaves only the blocks within scan->bounds,
 * and puts the damage of that start into scan->damage. */
static void narrow(struct acct_scan *scan, struct acct_input *input, struct acct_plan *plan)
{
    const struct acct_bounds *bounds = &scan->bounds;
    struct error ignored; /* without the index the answer is the same */
    if (scan->index == INDEX_NEVER || input->stream || input->facts.stx_size < ACCT_INDEX_STEP_BYTES ||
        !(bounds->has_job || bounds->least_start || bounds->most_start || bounds->least_end || bounds->most_end))
        return;
    walk_index(&(struct walk){ .scan = scan, .input = input, .plan = plan, .err = &ignored },
               scan->index == INDEX_ALWAYS || input->facts.stx_size >= LEAST_BYTES_UNASKED);
}

int acct_scan_file(struct acct_scan *scan, const char *path, struct error *err)
{
    AUTO(acct_input_close) struct acct_input input;
    int rc = acct_input_open(&input, path, err);
    if (rc < 0)
        return rc;
    struct acct_plan plan = { .end = acct_input_blocks(&input) };
    scan->damage = (struct acct_damage){ 0 };
    narrow(scan, &input, &plan);
    rc = acct_scan_plan(scan, &input, &plan, err);
    ids_free(&plan.chosen);
    return rc;
}

int acct_index_update(const char *path, unsigned threads, bool progress, struct error *err)
{
    AUTO(acct_input_close) struct acct_input input;
    /* No record is within these bounds, or none that matters. */
    struct acct_scan scan = {
        .bounds = { .least_start = UINT32_MAX }, .index = INDEX_ALWAYS, .threads = threads, .progress = progress
    };
    struct acct_plan plan = { 0 };
    int rc = acct_input_open(&input, path, err);
    if (rc < 0)
        return rc;
    if (input.stream)
        return error_set(err, -EINVAL, "%s can have no index: it is compressed, or not a file", path);
    if (geteuid() != 0 && geteuid() != input.facts.stx_uid)
        return error_set(err, -EPERM, "only the owner of %s, or root, can write its index", path);
    rc = walk_index(&(struct walk){ .scan = &scan, .input = &input, .plan = &plan, .err = err }, true);
    ids_free(&plan.chosen);
    return rc;
}
