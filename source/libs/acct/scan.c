#include "acct/scan.h"

#include "base/clock.h"
#include "base/text.h"

#include <pthread.h>
#include <sched.h>

/* How far the threads may run ahead of the oldest piece that is not finished. */
#define WINDOW 256
/* A thread is not worth starting for less. */
#define PIECES_A_THREAD 8
#define PROGRESS_AFTER_USEC 1000000
#define PROGRESS_EVERY_USEC 200000

/* What is left of a piece until those before it are finished. */
struct outcome {
    struct acct_damage damage, jobless;
    struct buf kept; /* lines for emit() */
    bool ready;
};

struct pass {
    struct acct_scan *scan;
    struct acct_input *input;
    const struct acct_plan *plan;
    uint64_t count; /* of the pieces; a stream's is known only at its end */
    pthread_mutex_t lock, stream_lock;
    pthread_cond_t room;

    /* Under the lock. */
    uint64_t taken, finished;
    struct outcome outcomes[WINDOW];
    struct acct_line emitted;
    uint64_t progress_due_usec;
    bool progress_shown;
    int rc;
    struct error *err;
};

struct thread {
    struct pass *pass;
    struct acct_worker worker;
    pthread_t id;
};

const char *acct_key_part(const struct acct_group *group, size_t index)
{
    const char *part = group->key.data;
    while (index--)
        part += strlen(part) + 1;
    return part;
}

void *acct_group(struct acct_worker *worker, const struct acct_line *line, size_t size)
{
    struct acct_group *group = map_get_bytes(&worker->groups, buf_text(&worker->key), worker->key.size);
    if (!group) {
        group = xcalloc(1, size);
        buf_append(&group->key, buf_text(&worker->key), worker->key.size);
        group->first = line->position;
        map_put_bytes(&worker->groups, buf_text(&group->key), group->key.size, group);
    }
    return group;
}

static int compare_first(const void *a, const void *b)
{
    uint64_t x = (*(struct acct_group *const *)a)->first, y = (*(struct acct_group *const *)b)->first;
    return (x > y) - (x < y);
}

struct vec acct_groups_in_order(const struct map *groups)
{
    struct vec in_order = { 0 };
    MAP_EACH (struct acct_group, group, groups)
        vec_push(&in_order, group);
    vec_sort(&in_order, compare_first);
    return in_order;
}

void acct_scan_free(struct acct_scan *scan)
{
    MAP_EACH (struct acct_group, group, &scan->groups) {
        buf_free(&group->key);
        free(group);
    }
    map_free(&scan->groups);
}

void acct_worker_free(struct acct_worker *worker)
{
    MAP_EACH (void, value, &worker->memo)
        free(value);
    if (worker->state)
        worker->free_state(worker->state);
    map_free(&worker->groups);
    map_free(&worker->memo);
    buf_free(&worker->key);
    buf_free(&worker->text);
}

void acct_scan_collect(struct acct_scan *scan, struct acct_worker *worker)
{
    MAP_EACH (struct acct_group, group, &worker->groups) {
        struct acct_group *known = map_get_bytes(&scan->groups, buf_text(&group->key), group->key.size);
        if (!known) {
            map_put_bytes(&scan->groups, buf_text(&group->key), group->key.size, group);
            continue;
        }
        known->first = MIN(known->first, group->first);
        scan->merge(known, group);
        buf_free(&group->key);
        free(group);
    }
    acct_worker_free(worker);
}

static void note_damage(struct acct_damage *damage, uint64_t line)
{
    if (damage->count < ACCT_DAMAGE_NAMED)
        damage->numbers[damage->count] = line;
    damage->count++;
}

void acct_damage_extend(struct acct_damage *damage, const struct acct_damage *more)
{
    for (uint64_t i = 0; i < more->count && damage->count + i < ACCT_DAMAGE_NAMED; i++)
        damage->numbers[damage->count + i] = damage->lines + more->numbers[i];
    damage->count += more->count;
    damage->lines += more->lines;
    damage->unfinished = MAX(damage->unfinished, more->unfinished);
}

void acct_print_damage(const struct acct_damage *damage, const char *path, bool live)
{
    const char *program = program_invocation_short_name;
    uint64_t count = damage->count - (live && damage->unfinished == 2);
    for (uint64_t i = 0; i < count && i < ACCT_DAMAGE_NAMED; i++)
        fprintf(stderr, "%s: %s: line %" PRIu64 " is %s, and passed over\n", program, path, damage->numbers[i],
                damage->unfinished == 2 && damage->numbers[i] == damage->lines ? "half written" : "damaged");
    if (count > ACCT_DAMAGE_NAMED)
        fprintf(stderr, "%s: %s: %" PRIu64 " more lines are damaged\n", program, path, count - ACCT_DAMAGE_NAMED);
}

/* Takes off what editors add, and the zeros that a crash or a truncation leaves before the next record. */
static struct slice trimmed(const char *start, const char *end)
{
    if (end - start >= 3 && memcmp(start, "\xef\xbb\xbf", 3) == 0)
        start += 3;
    while (start < end && (unsigned char)*start <= ' ')
        start++;
    while (start < end && end[-1] && (unsigned char)end[-1] <= ' ')
        end--;
    return (struct slice){ start, (size_t)(end - start) };
}

static void read_lines(struct thread *thread, const struct piece *piece, struct acct_line *line,
                       struct outcome *outcome)
{
    const struct acct_scan *scan = thread->pass->scan;
    struct acct_damage *damage = &outcome->damage;
    bool has_zeros = memchr(piece->start, '\0', (size_t)(piece->end - piece->start));
    for (const char *at = piece->start; at < piece->end; line->position++) {
        const char *newline = memchr(at, '\n', (size_t)(piece->end - at));
        struct slice text = trimmed(at, newline ? newline : piece->end);
        at = newline ? newline + 1 : piece->end;
        damage->lines++;
        damage->unfinished = !newline;
        if (text.size == 0 || (*text.data == '#' && !memchr(text.data, '\r', text.size)))
            continue;
        bool is_text = *text.data != '#' && !(has_zeros && memchr(text.data, '\0', text.size));
        uint32_t job;
        if (scan->bounds.has_job && is_text && acct_line_peek(text.data, text.size, &job) && job != scan->bounds.job)
            continue;
        if (!is_text || !acct_line_parse(line, text.data, text.size) || (!newline && acct_line_may_be_cut(line))) {
            note_damage(damage, damage->lines);
            damage->unfinished *= 2;
            if (!is_text || !acct_line_peek(text.data, text.size, &job))
                note_damage(&outcome->jobless, damage->lines);
            else if (scan->visit_damaged)
                scan->visit_damaged(job, line, scan->context);
        } else if ((!scan->bounds.has_job || line->job == scan->bounds.job) &&
                   scan->visit(line, &thread->worker, scan->context)) {
            buf_append(&outcome->kept, text.data, text.size);
            buf_putc(&outcome->kept, '\n');
        }
    }
    if (piece->overlong) {
        note_damage(damage, ++damage->lines);
        note_damage(&outcome->jobless, damage->lines);
    }
    outcome->jobless.lines = damage->lines;
}

static void clear_progress(struct pass *pass)
{
    if (pass->progress_shown)
        fputs("\r\033[K", stderr);
    pass->progress_shown = false;
}

static void show_progress(struct pass *pass)
{
    if (!pass->progress_due_usec || monotonic_usec() < pass->progress_due_usec)
        return;
    pass->progress_due_usec = monotonic_usec() + PROGRESS_EVERY_USEC;
    pass->progress_shown = true;
    if (pass->input->stream)
        fprintf(stderr, "\r\033[K%s: %" PRIu64 " lines", pass->input->path, pass->scan->damage.lines);
    else
        fprintf(stderr, "\r\033[K%s: %" PRIu64 "%%", pass->input->path, 100 * pass->finished / pass->count);
}

static void emit_lines(struct pass *pass, struct buf *lines)
{
    if (lines->size == 0)
        return;
    clear_progress(pass);
    memset(buf_reserve(lines, ACCT_LINE_PADDING), 0, ACCT_LINE_PADDING);
    for (const char *at = lines->data, *end; (end = strchr(at, '\n')); at = end + 1)
        if (acct_line_parse(&pass->emitted, at, (size_t)(end - at)))
            pass->scan->emit(&pass->emitted, pass->scan->context);
}

/* `rc` is 1 for a piece that was read, 0 for the end of a stream, and negative for an error. */
static void finish_piece(struct pass *pass, uint64_t number, int rc, const struct outcome *outcome,
                         const struct error *err)
{
    pthread_mutex_lock(&pass->lock);
    if (rc < 0 && pass->rc == 0) {
        pass->rc = rc;
        *pass->err = *err;
    }
    if (rc <= 0)
        pass->count = MIN(pass->count, number);
    pass->outcomes[number % WINDOW] = *outcome;
    for (struct outcome *next;
         pass->finished < pass->count && (next = &pass->outcomes[pass->finished % WINDOW])->ready;) {
        if (pass->finished++ >= pass->plan->chosen.count) {
            acct_damage_extend(&pass->scan->damage, &next->damage);
            acct_damage_extend(&pass->scan->jobless, &next->jobless);
        }
        emit_lines(pass, &next->kept);
        buf_free(&next->kept);
        *next = (struct outcome){ 0 };
        show_progress(pass);
    }
    pthread_cond_broadcast(&pass->room);
    pthread_mutex_unlock(&pass->lock);
}

static bool take_number(struct pass *pass, uint64_t *ret)
{
    pthread_mutex_lock(&pass->lock);
    while (pass->taken < pass->count && pass->taken >= pass->finished + WINDOW)
        pthread_cond_wait(&pass->room, &pass->lock);
    bool left = pass->taken < pass->count;
    *ret = pass->taken;
    pass->taken += left;
    pthread_mutex_unlock(&pass->lock);
    return left;
}

/* Returns false when there are no more. *ret_rc is for finish_piece(). */
static bool take_piece(struct pass *pass, struct piece *piece, uint64_t *ret_number, int *ret_rc, struct error *err)
{
    const struct acct_plan *plan = pass->plan;
    if (pass->input->stream) {
        pthread_mutex_lock(&pass->stream_lock);
        bool left = take_number(pass, ret_number);
        *ret_rc = left ? acct_input_read_next(pass->input, piece, err) : 0;
        pthread_mutex_unlock(&pass->stream_lock);
        return left;
    }
    if (!take_number(pass, ret_number))
        return false;
    uint32_t number = (uint32_t)*ret_number, block = number < plan->chosen.count
                                                         ? plan->chosen.items[number]
                                                         : plan->first + number - plan->chosen.count;
    *ret_rc = acct_input_read_block(pass->input, block, piece, err) < 0 ? -EIO : 1;
    return true;
}

static void *work(void *context)
{
    struct thread *thread = context;
    struct pass *pass = thread->pass;
    AUTO(acct_line_free) struct acct_line line = { 0 };
    struct piece piece = { 0 };
    struct error err;
    uint64_t number;
    for (int rc; take_piece(pass, &piece, &number, &rc, &err);) {
        struct outcome outcome = { .ready = rc > 0 };
        line.position = (pass->scan->pieces + number) << 32;
        if (rc > 0)
            read_lines(thread, &piece, &line, &outcome);
        finish_piece(pass, number, rc, &outcome, &err);
    }
    buf_free(&piece.storage);
    return NULL;
}

static unsigned thread_count(const struct pass *pass)
{
    cpu_set_t cores;
    if (pass->scan->threads)
        return pass->scan->threads;
    if (pass->count < 2 * (uint64_t)PIECES_A_THREAD || sched_getaffinity(0, sizeof cores, &cores) < 0)
        return 1;
    /* One thread's decompression keeps only a few others busy. */
    uint64_t useful = pass->input->stream ? 4 : MIN(pass->count / PIECES_A_THREAD, WINDOW / 2);
    return (unsigned)MIN((uint64_t)CPU_COUNT(&cores), useful);
}

int acct_scan_plan(struct acct_scan *scan, struct acct_input *input, const struct acct_plan *plan, struct error *err)
{
    struct pass pass = {
        .scan = scan,
        .input = input,
        .plan = plan,
        .count = input->stream ? UINT64_MAX : (uint64_t)plan->chosen.count + plan->end - plan->first,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .stream_lock = PTHREAD_MUTEX_INITIALIZER,
        .room = PTHREAD_COND_INITIALIZER,
        .progress_due_usec = scan->progress && isatty(STDERR_FILENO) ? monotonic_usec() + PROGRESS_AFTER_USEC : 0,
        .err = err,
    };
    unsigned wanted = thread_count(&pass), started = 1;
    /* Apart, so that no two threads write to one cache line. */
    struct spaced {
        struct thread thread;
        char gap[128];
    };
    AUTO(freep) struct spaced *threads = xcalloc(wanted, sizeof *threads);
    for (unsigned i = 0; i < wanted; i++)
        threads[i].thread.pass = &pass;
    /* Under a limit on processes, fewer threads do the same work. */
    while (started < wanted && pthread_create(&threads[started].thread.id, NULL, work, &threads[started].thread) == 0)
        started++;
    work(&threads[0].thread);
    for (unsigned i = 1; i < started; i++)
        pthread_join(threads[i].thread.id, NULL);
    for (unsigned i = 0; i < started; i++)
        acct_scan_collect(scan, &threads[i].thread.worker);
    for (size_t i = 0; i < WINDOW; i++)
        buf_free(&pass.outcomes[i].kept);
    clear_progress(&pass);
    acct_line_free(&pass.emitted);
    scan->pieces += pass.finished;
    return pass.rc;
}
