/* Reading accounting files: lines, threads, and the index against a plain scan. */
#include "unit.h"

#include "acct/index.h"
#include "acct/requests.h"
#include "acct/seal.h"

#include <zlib.h>

#define MIDDLE ":0:0:10:1.500000:-2:3e2:0:0:0:0:0:0:0:0:0:0:0:0:0:0:NONE:physics:NONE:4:0:12345678901234.000001:0:0:"
#define FIRST_TIME 1700000000U

static struct error err;

static bool parses(struct acct_line *line, const char *text)
{
    static char padded[4096];
    memset(padded, ':', sizeof padded); /* what follows a line must not count */
    memcpy(padded, text, strlen(text)); // NOLINT(bugprone-not-null-terminated-result)
    return acct_line_parse(line, padded, strlen(text));
}

static const char *text_of(const struct acct_line *line, enum acct_field field)
{
    return kept(xstrndup(acct_field(line, field).data, acct_field(line, field).size));
}

TEST(numbers_in_a_line_are_exact)
{
    AUTO(acct_line_free) struct acct_line line = { 0 };
    CU_ASSERT_FATAL(parses(&line, "q:h:g:o:n:7:a:-5:1700000000:1700000001500:0" MIDDLE "-l gpu=2,xgpu=3:0:NONE:9:0:0"));
    CU_ASSERT(line.job == 7 && line.submitted == 1700000000 && line.start == 1700000001 && line.end == 0);
    CU_ASSERT(acct_millionths(&line, ACCT_UTIME) == 1500000 && acct_millionths(&line, ACCT_STIME) == -2000000);
    CU_ASSERT(acct_number(&line, ACCT_MAXRSS) == 300 && acct_count(&line, ACCT_PRIORITY) == 0);
    CU_ASSERT(acct_millionths(&line, ACCT_CPU) == (millionths)12345678901234 * MILLION + 1);
    CU_ASSERT(acct_request(&line, "gpu") == 2 && acct_request(&line, "pu") == 0);
}

TEST(a_category_may_hold_colons_and_more_fields_may_follow)
{
    AUTO(acct_line_free) struct acct_line line = { 0 };
    CU_ASSERT_FATAL(parses(&line, "q:h:g:o:n:7:a:0:1:2:3" MIDDLE "-l h_rt=1:00:00 -binding linear:1:0.5:NONE:9:0:0"));
    ASSERT_TEXT(text_of(&line, ACCT_CATEGORY), "-l h_rt=1:00:00 -binding linear:1");
    CU_ASSERT(acct_number(&line, ACCT_IOW) == 0.5 && acct_request(&line, "h_rt") == 3600);
    CU_ASSERT_FATAL(parses(&line, "q:h:g:o:n:7:a:0:1:2:3" MIDDLE "NONE:0:1.node1:9:0:0:class:NONE:0:0:login:/home"));
    CU_ASSERT(acct_is_pe_task(&line) && acct_number(&line, ACCT_MAXVMEM) == 9);
}

static bool parses_record(struct acct_line *line, const struct acct_record *record, bool as_json)
{
    static struct buf text;
    text.size = 0;
    (as_json ? acct_format_json : acct_format_line)(record, &text);
    buf_reserve(&text, ACCT_LINE_PADDING);
    return strchr(text.data, '\n') == text.data + text.size - 1 && acct_line_parse(line, text.data, text.size - 1);
}

TEST(requests_are_read_by_their_scope)
{
    AUTO(acct_line_free) struct acct_line line = { 0 };
    AUTO(request_clear) struct request request = { .job_class = xstrdup("big"), .master_rule = xstrdup("1") };
    struct acct_record record = { &request, &(struct run_report){ .end_usec = 1 } };
    strv_split(&request.hard, "h_rt=60 mem=1", " ");
    strv_split(&request.soft, "gpu=9 port=9", " ");
    strv_split(&request.master_hard, "mem=2", " ");
    strv_split(&request.slave_hard, "gpu=3", " ");
    CU_ASSERT_FATAL(parses_record(&line, &record, false));
    ASSERT_TEXT(text_of(&line, ACCT_CATEGORY), "-l h_rt=60,mem=1 -masterl mem=2 -soft -l gpu=9,port=9 -jc big "
                                               "-scope master -par 1 -scope slave -hard -l gpu=3");
    CU_ASSERT(acct_requests(&line, "mem").master == 2 && acct_requests(&line, "mem").slave == 1);
    CU_ASSERT(acct_requests(&line, "gpu").master == 0 && acct_requests(&line, "gpu").slave == 3);
    CU_ASSERT(acct_requests(&line, "h_rt").slave == 60 && acct_request(&line, "port") == 0);
}

TEST(what_was_typed_stays_text_and_small)
{
    AUTO(acct_line_free) struct acct_line line = { 0 };
    AUTO(buf_free) struct buf huge = { 0 };
    struct acct_record record = { &(struct request){ .owner.host = "login", .job_class = "big.default" },
                                  &(struct run_report){ .end_usec = 1, .usage.ioops = 12 },
                                  .host = "n1",
                                  .binding = "ScttCTTSCTTCTt",
                                  .command_line = "qsub \"a:b\"\n\\ \xff",
                                  .directory = "/a:b" };
    CU_ASSERT_FATAL(parses_record(&line, &record, true));
    ASSERT_TEXT(text_of(&line, ACCT_COMMAND_LINE), "qsub \"a:b\" \\ \xef\xbf\xbd");
    ASSERT_TEXT(text_of(&line, ACCT_DIRECTORY), "/a:b");
    ASSERT_TEXT(text_of(&line, ACCT_SUBMIT_HOST), "login");
    ASSERT_TEXT(text_of(&line, ACCT_JOB_CLASS), "big.default");
    ASSERT_TEXT(text_of(&line, ACCT_BOUND_CORES), "n1=0,0:1,1");
    CU_ASSERT(acct_number(&line, ACCT_IOOPS) == 12);
    while (huge.size < MIB)
        buf_puts(&huge, "\xe2\x82\xac");
    record.command_line = huge.data;
    CU_ASSERT_FATAL(parses_record(&line, &record, true));
    CU_ASSERT(acct_field(&line, ACCT_COMMAND_LINE).size == 4095 + strlen("..."));
    ASSERT_CONTAINS(text_of(&line, ACCT_COMMAND_LINE), "\xe2\x82\xac...");
}

TEST(an_older_record_lacks_its_last_fields)
{
    AUTO(acct_line_free) struct acct_line line = { 0 };
    CU_ASSERT_FALSE(parses(&line, "q:h:g:o:n:7:a:0:1:2:3" MIDDLE "NONE:0.5"));
    CU_ASSERT_FATAL(parses(&line, "q:h:g:o:n:7:a:0:1:2:3" MIDDLE "NONE:0.5:NONE"));
    CU_ASSERT(acct_number(&line, ACCT_IOW) == 0.5 && acct_number(&line, ACCT_MAXVMEM) == 0 && !acct_is_pe_task(&line));
    CU_ASSERT_FATAL(parses(&line, "q:h:g:o:n:7:a:0:1:2:3" MIDDLE "-binding linear:1:0.5:NONE:9.000000"));
    ASSERT_TEXT(text_of(&line, ACCT_CATEGORY), "-binding linear:1");
    CU_ASSERT(acct_number(&line, ACCT_MAXVMEM) == 9 && acct_count(&line, ACCT_ARID) == 0);
    CU_ASSERT_FALSE(acct_line_may_be_cut(&line));
    CU_ASSERT_FATAL(parses(&line, "q:h:g:o:n:7:a:0:1:2:3" MIDDLE "NONE:0.5:NONE:9:4"));
    CU_ASSERT(acct_count(&line, ACCT_ARID) == 4 && acct_time(&line, ACCT_AR_SUBMISSION_TIME) == 0);
}

TEST(no_start_of_a_line_passes_for_a_record)
{
    static const char *const lines[] = {
        "q:h:g:o:n:7:a:0:1:2:3" MIDDLE "NONE:0:NONE:9:0:",
        "{\"job_number\":7,\"end_time\":5000000,\"a\":[{},null,\"\\\"\\u00\"],\"usage\":{\"usage\":{\"cpu\":1e-3}}}",
    };
    AUTO(acct_line_free) struct acct_line line = { 0 };
    for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
        for (size_t size = 1; size < strlen(lines[i]); size++)
            CU_ASSERT(!parses(&line, kept(xstrndup(lines[i], size))) || acct_line_may_be_cut(&line));
        CU_ASSERT(parses(&line, lines[i]));
    }
    CU_ASSERT(line.end == 5 && acct_millionths(&line, ACCT_CPU) == 1000);
    ASSERT_TEXT(text_of(&line, ACCT_PROJECT), "NONE");
}

/* Late ends, numbers that recur, runs that never started, damage, and lines longer than a block. */
static void add_records(struct buf *text, uint32_t count)
{
    static uint32_t serial;
    while (count--) {
        uint32_t now = FIRST_TIME + ++serial, start = draw(50) ? now - draw(draw(20) ? 100 : 20000) : 0;
        if (draw(1500) == 0)
            buf_puts(text, draw(2) ? "half:a:line\n" : "# comment\n\n");
        buf_printf(text, "q:h:g:o:n:%u:a:0:%u:%u:%u" MIDDLE "%*s:0:NONE:9%s\n", draw(20) ? serial % 9000 : draw(9000),
                   draw(200) ? (start ? start : now) - draw(500) : 0, start, start && draw(300) ? now : 0,
                   draw(4000) ? 200 : 300000, "", draw(10) ? ":0:0" : "");
    }
}

/* As qmaster does it, or as any other program would. */
static void append(const char *path, uint32_t count, bool keeping_seal)
{
    AUTO(closep) int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644);
    AUTO(buf_free) struct buf text = { 0 };
    add_records(&text, count);
    CU_ASSERT((keeping_seal ? seal_append(path, fd, text.data, text.size) : write(fd, text.data, text.size)) ==
              (ssize_t)text.size);
}

static void append_records(const char *path, uint32_t count)
{
    append(path, count, false);
}

struct search {
    struct acct_bounds bounds;
    struct buf found;
};

static bool is_within(const struct acct_line *line, UNUSED struct acct_worker *worker, void *context)
{
    const struct acct_bounds *bounds = &((struct search *)context)->bounds;
    uint32_t start = bounds->of_fields ? line->start : acct_from(line),
             end = bounds->of_fields ? line->end : acct_until(line);
    return (start || bounds->of_fields) && start >= bounds->least_start && end >= bounds->least_end &&
           (!bounds->most_start || start <= bounds->most_start) && (!bounds->most_end || end <= bounds->most_end);
}

static void list(const struct acct_line *line, void *context)
{
    buf_printf(&((struct search *)context)->found, "%u@%u-%u ", line->job, line->start, line->end);
}

/* The records, and then the damage. */
static char *search(const char *path, struct acct_bounds bounds, enum acct_index_use index, unsigned threads,
                    uint64_t *ret_pieces)
{
    struct search context = { bounds };
    struct acct_scan scan = {
        .bounds = bounds, .index = index, .threads = threads, .context = &context, .visit = is_within, .emit = list
    };
    CU_ASSERT(acct_scan_file(&scan, path, &err) == 0);
    buf_printf(&context.found, "; %" PRIu64 " of %" PRIu64 ":", scan.damage.count, scan.damage.lines);
    for (uint64_t i = 0; i < MIN(scan.damage.count, ACCT_DAMAGE_NAMED); i++)
        buf_printf(&context.found, " %" PRIu64, scan.damage.numbers[i]);
    if (ret_pieces)
        *ret_pieces = scan.pieces;
    return buf_take(&context.found);
}

static void compare_with_scan(const char *path, unsigned searches)
{
    while (searches--) {
        uint32_t times[2] = { FIRST_TIME + draw(60000) };
        times[1] = times[0] + draw(300);
        struct acct_bounds bounds = { .has_job = draw(2), .job = draw(9000), .of_fields = draw(2) };
        if (!bounds.has_job || draw(4) == 0) {
            *(draw(2) ? &bounds.least_start : &bounds.least_end) = draw(5) ? times[0] : 0;
            *(draw(2) ? &bounds.most_start : &bounds.most_end) = times[1];
        }
        AUTO(freep) char *indexed = search(path, bounds, INDEX_ALWAYS, 1 + draw(4), NULL),
                         *scanned = search(path, bounds, INDEX_NEVER, 1 + draw(4), NULL);
        CU_ASSERT(streq(indexed, scanned));
    }
}

static void overwrite(const char *path, off_t offset, const char *text)
{
    AUTO(closep) int fd = open(path, O_WRONLY | O_CLOEXEC);
    CU_ASSERT(pwrite(fd, text, strlen(text), offset) == (ssize_t)strlen(text));
}

static void spoil_index(void)
{
    AUTO(strv_free) struct strv names = { 0 };
    struct stat facts = { 0 };
    CU_ASSERT(directory_list(AT_FDCWD, "file.index", &names) == 0);
    EACH (char, name, &names) {
        AUTO(freep) char *path = xasprintf("file.index/%s", name);
        CU_ASSERT(stat(path, &facts) == 0);
        for (uint32_t left = draw(2) * 20; left; left--)
            overwrite(path, draw((uint32_t)facts.st_size), "\1\1\1\1");
        if (draw(4) == 0)
            CU_ASSERT(truncate(path, draw((uint32_t)facts.st_size)) == 0);
    }
}

TEST(the_index_never_differs_from_a_scan)
{
    for (unsigned round = 0; round < 14; round++) {
        if (round == 6)
            CU_ASSERT(rename("file", "rotated") == 0);
        if (round == 9) /* cut back, and longer than before by the next look */
            CU_ASSERT(truncate("file", 700000) == 0);
        append_records("file", round % 3 ? 1500 : 9000);
        if (round % 4 == 3)
            spoil_index();
        compare_with_scan("file", 14);
    }
}

TEST(an_edit_in_place_is_noticed)
{
    const struct acct_bounds bounds = { .has_job = true, .job = 77777, .of_fields = true };
    append_records("file", 4000);
    free(search("file", bounds, INDEX_ALWAYS, 2, NULL));
    overwrite("file", 200000, "\nq:h:g:o:n:77777:a:0:1:2:3" MIDDLE "NONE:0:NONE:9:0:0\n");
    CU_ASSERT(utimensat(AT_FDCWD, "file", (struct timespec[]){ { 5 }, { 5 } }, 0) == 0);
    ASSERT_CONTAINS(kept(search("file", bounds, INDEX_ALWAYS, 2, NULL)), "77777@2-3");
}

/* Changes one byte of a line: of its job's number, of a time, or any. Returns the job that the line then has. */
static uint32_t edit_a_line(const char *path)
{
    AUTO(buf_free) struct buf text = { 0 };
    CU_ASSERT_FATAL(file_read(AT_FDCWD, path, SIZE_MAX, &text) == 0);
    size_t from = draw((uint32_t)text.size);
    char *line = memmem(text.data + from, text.size - from, "q:h:g:o:n:", 10);
    if (!line)
        return 0;
    char *job = line + 10, *at = job + (draw(3) ? draw(2) * 20 : draw(60));
    *at = "123456789x:\n"[draw(2) ? draw(12) : 9];
    overwrite(path, at - text.data, (char[]){ *at, '\0' });
    return (uint32_t)strtoul(job, NULL, 10);
}

static void swap_index_pages(void)
{
    AUTO(strv_free) struct strv names = { 0 };
    char page[1024];
    CU_ASSERT_FATAL(directory_list(AT_FDCWD, "file.index", &names) == 0);
    AUTO(closep) int from =
        open(kept(xasprintf("file.index/%s", names.items[draw(names.count)])), O_RDONLY | O_CLOEXEC);
    off_t offset = (off_t)(draw(4) * sizeof page);
    if (pread(from, page, sizeof page, offset) != sizeof page)
        return;
    EACH (char, name, &names) {
        AUTO(closep) int to = open(kept(xasprintf("file.index/%s", name)), O_WRONLY | O_CLOEXEC);
        CU_ASSERT(streq(name, "seal") || pwrite(to, page, sizeof page, offset) == sizeof page);
    }
}

static void change_something(struct ids *edited_jobs)
{
    struct stat before;
    CU_ASSERT_FATAL(stat("file", &before) == 0);
    uint32_t kind = draw(16);
    if (kind < 7)
        ids_push(edited_jobs, edit_a_line("file"));
    if (kind == 0) /* and covers its tracks */
        CU_ASSERT(utimensat(AT_FDCWD, "file", (struct timespec[]){ before.st_atim, before.st_mtim }, 0) == 0);
    if (kind == 7)
        CU_ASSERT(truncate("file", before.st_size - draw((uint32_t)before.st_size / 2)) == 0);
    if (kind == 8)
        spoil_index();
    if (kind == 9)
        swap_index_pages();
    if (kind > 2 && kind != 8 && kind != 9)
        append("file", draw(2) ? 1 : 300, draw(4));
}

/* ACCT_SEED chooses another history. */
TEST(no_history_of_changes_makes_the_index_differ)
{
    for (unsigned long seed = strtoul(text_or(getenv("ACCT_SEED"), "0"), NULL, 10); seed; seed--)
        draw(2);
    append_records("file", 6000);
    AUTO(ids_free) struct ids jobs = { 0 };
    for (unsigned round = 0; round < 60; round++) {
        CU_ASSERT_FATAL(acct_index_update("file", 2, false, &err) == 0);
        ids_push(&jobs, draw(9000));
        for (uint32_t changes = 1 + draw(4); changes; changes--)
            change_something(&jobs);
        for (uint32_t i = jobs.count - MIN(jobs.count, 5); i < jobs.count; i++) {
            struct acct_bounds bounds = { .has_job = true, .job = jobs.items[i], .of_fields = true };
            AUTO(freep) char *indexed = search("file", bounds, INDEX_AS_NEEDED, 2, NULL),
                             *scanned = search("file", bounds, INDEX_NEVER, 2, NULL);
            ASSERT_TEXT(indexed, scanned);
        }
        compare_with_scan("file", 2);
    }
}

static uint64_t generation_of_file(void)
{
    AUTO(acct_input_close) struct acct_input input;
    AUTO(closep) int directory = open("file.index", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    CU_ASSERT(acct_input_open(&input, "file", &err) == 0);
    return seal_check(directory, &input);
}

TEST(only_our_own_appends_keep_the_seal)
{
    append_records("file", 3000);
    CU_ASSERT(acct_index_update("file", 2, false, &err) == 0);
    uint64_t generation = generation_of_file();
    append("file", 1, true);
    CU_ASSERT(generation && generation_of_file() == generation);
    for (int i = 0; i < 200; i++) { /* most within one tick of the kernel's clock */
        append("file", 1, true);
        overwrite("file", 0, "r");
        append("file", 1, true);
        uint64_t next = generation_of_file();
        CU_ASSERT(next && next != generation);
        generation = next;
    }
    append("file", 1, false);
    CU_ASSERT(generation_of_file() == 0);
}

TEST(a_lookup_reads_a_few_blocks_and_leaves_a_few_files)
{
    const struct acct_bounds bounds = { .has_job = true, .job = 4321, .of_fields = true };
    AUTO(strv_free) struct strv names = { 0 };
    uint64_t all, read;
    for (int i = 0; i < 10; i++) {
        append("file", 2500, true);
        CU_ASSERT(acct_index_update("file", 2, false, &err) == 0);
    }
    free(search("file", bounds, INDEX_NEVER, 2, &all));
    free(search("file", bounds, INDEX_AS_NEEDED, 2, &read));
    CU_ASSERT(all > 64 && read < 12);
    CU_ASSERT(directory_list(AT_FDCWD, "file.index", &names) == 0);
    CU_ASSERT(names.count <= all / 32 + 8);
    CU_ASSERT(chmod("file.index", 0777) == 0); /* anybody could then hide records */
    free(search("file", bounds, INDEX_AS_NEEDED, 2, &read));
    CU_ASSERT(read == all);
}

TEST(a_compressed_file_reads_as_the_plain_one_and_an_endless_line_is_damage)
{
    const struct acct_bounds all = { .of_fields = true };
    AUTO(buf_free) struct buf text = { 0 };
    append_records("file", 3000);
    AUTO(closep) int fd = open("file", O_WRONLY | O_APPEND | O_CLOEXEC);
    memset(buf_reserve(&text, ACCT_LINE_MOST_BYTES + MIB), 'x', ACCT_LINE_MOST_BYTES + MIB);
    CU_ASSERT(fd_write_all(fd, text.data, ACCT_LINE_MOST_BYTES + MIB) == 0 && fd_write_all(fd, "\n\0\0", 3) == 0);
    append_records("file", 3000);
    CU_ASSERT(file_read(AT_FDCWD, "file", SIZE_MAX, &text) == 0);
    gzFile packed = gzopen("file.gz", "w1");
    CU_ASSERT(gzwrite(packed, text.data, (unsigned)text.size) == (int)text.size && gzclose(packed) == Z_OK);
    AUTO(freep) char *plain = search("file", all, INDEX_NEVER, 1, NULL),
                     *stream = search("file.gz", all, INDEX_NEVER, 3, NULL);
    uint32_t records = 0;
    for (const char *at = plain; *at; at++)
        records += *at == '@';
    CU_ASSERT(streq(plain, stream) && records == 6000);
}
