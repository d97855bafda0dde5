#include "model/layout.h"

#include "base/text.h"

#include <ctype.h>

static const char letters[] = "TCSNXY"; /* in the order of enum unit_kind */

struct reader {
    struct layout *layout;
    uint16_t begun[UNIT_KINDS];
    bool marked[UNIT_KINDS], efficient;
    uint16_t cores_in_socket, threads_in_core;
};

void layout_free(struct layout *layout)
{
    free(layout->threads);
    *layout = (struct layout){ 0 };
}

static void add_thread(struct reader *reader)
{
    struct layout_thread *thread = &reader->layout->threads[reader->layout->count];
    *thread = (struct layout_thread){ .core_in_socket = (uint16_t)(reader->cores_in_socket - 1),
                                      .thread_in_core = reader->threads_in_core++,
                                      .efficient = reader->efficient };
    for (enum unit_kind kind = 0; kind < UNIT_KINDS; kind++) {
        enum unit_kind given = reader->begun[kind] ? kind : kind == UNIT_L2 ? UNIT_CORE : UNIT_SOCKET;
        thread->unit[kind] = (uint16_t)(reader->begun[given] - 1);
        thread->marked |= reader->marked[kind];
    }
    thread->unit[UNIT_THREAD] = (uint16_t)reader->layout->count++;
}

/* `at` is a letter of the text. Univa writes a node in brackets. */
static bool read_letter(struct reader *reader, const char *at)
{
    int capital = toupper((unsigned char)*at);
    const char *letter = strchr(letters, capital == 'E' ? 'C' : capital == '[' ? 'N' : capital);
    if (!letter)
        return *at == ']';
    enum unit_kind kind = (enum unit_kind)(letter - letters);
    if ((kind == UNIT_CORE && !reader->begun[UNIT_SOCKET]) || (kind == UNIT_THREAD && !strchr("CETcet", at[-1])))
        return false;
    reader->begun[kind]++;
    reader->marked[kind] = *at != capital;
    reader->layout->names_threads |= kind == UNIT_THREAD;
    if (kind == UNIT_SOCKET)
        reader->cores_in_socket = 0;
    if (kind == UNIT_CORE) {
        reader->cores_in_socket++;
        reader->threads_in_core = 0;
        reader->efficient = capital == 'E';
        reader->marked[UNIT_THREAD] = false;
    }
    if (kind == UNIT_THREAD || (kind == UNIT_CORE && toupper((unsigned char)at[1]) != 'T'))
        add_thread(reader);
    return true;
}

bool layout_parse(const char *text, struct layout *ret)
{
    struct reader reader = { ret };
    size_t length = strlen(text);
    layout_free(ret);
    if (length == 0 || length > LAYOUT_MOST_LETTERS || !strchr("SsNn[", *text))
        return false;
    ret->threads = xcalloc(length, sizeof *ret->threads);
    while (*text && read_letter(&reader, text))
        text++;
    if (*text || ret->count == 0)
        layout_free(ret);
    return ret->count > 0;
}

/* Of two threads, by their sockets and cores; and by their own places, if the mask names threads. */
static int compare_places(const struct layout_thread *own, const struct layout_thread *masked, bool by_thread)
{
    int by_socket = own->unit[UNIT_SOCKET] - masked->unit[UNIT_SOCKET],
        by_core = own->core_in_socket - masked->core_in_socket;
    return by_socket ? by_socket : by_core ? by_core : by_thread ? own->thread_in_core - masked->thread_in_core : 0;
}

/* Moves *place to the mask's thread for this one. Returns false if it has none. */
static bool find_in_mask(const struct layout_thread *thread, const struct layout *mask, uint32_t *place)
{
    while (*place + 1 < mask->count && compare_places(thread, &mask->threads[*place], mask->names_threads) > 0)
        ++*place;
    return compare_places(thread, &mask->threads[*place], mask->names_threads) == 0;
}

bool layout_has_shape(const struct layout *layout, const struct layout *mask)
{
    uint32_t place = 0, met = 0;
    for (const struct layout_thread *thread = layout->threads; thread < layout->threads + layout->count; thread++) {
        if (!find_in_mask(thread, mask, &place))
            return false;
        met += mask->names_threads || thread->thread_in_core == 0;
    }
    return met == mask->count;
}

void layout_open(const struct layout *layout, const struct layout *mask, bool *open)
{
    for (uint32_t i = 0, place = 0; i < layout->count && mask->count; i++)
        open[i] |= find_in_mask(&layout->threads[i], mask, &place) && !mask->threads[place].marked;
}

char *layout_name_cores(const struct layout *layout, const struct ids *places)
{
    struct buf text = { 0 };
    for (uint32_t i = 0; i < places->count && places->items[i] < layout->count; i++) {
        const struct layout_thread *thread = &layout->threads[places->items[i]];
        if (i == 0 || layout->threads[places->items[i - 1]].unit[UNIT_CORE] != thread->unit[UNIT_CORE])
            buf_printf(&text, "%s%u,%u", i ? ":" : "", thread->unit[UNIT_SOCKET], thread->core_in_socket);
    }
    return text.data;
}

bool bind_unit_parse(const char *text, struct bind_unit *ret)
{
    size_t length = strlen(text);
    int first = toupper((unsigned char)*text), last = length ? toupper((unsigned char)text[length - 1]) : '?';
    const char *letter = strchr(letters, length == 1 && last == 'E' ? 'C' : last);
    if (!letter || length > 2 || (length == 2 && first != 'E' && first != 'C'))
        return false;
    *ret = (struct bind_unit){ (enum unit_kind)(letter - letters), first == 'E' };
    return true;
}

bool layout_next_unit(const struct layout *layout, struct bind_unit unit, const bool *open, struct unit_span *span)
{
    const struct layout_thread *threads = layout->threads;
    for (span->size = 0; span->size == 0 && span->end < layout->count;) {
        span->first = span->end;
        for (; span->end < layout->count && threads[span->end].unit[unit.kind] == threads[span->first].unit[unit.kind];
             span->end++)
            span->size += open[span->end] && threads[span->end].efficient == unit.efficient;
    }
    return span->size > 0;
}

static int accept_unit(UNUSED const struct codec *codec, char **text, struct error *err)
{
    if (!bind_unit_parse(*text, &(struct bind_unit){ 0 }))
        return error_set(err, -EINVAL, "\"%s\" is no unit", *text);
    for (char *at = *text; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    return 0;
}

static int accept_filter(UNUSED const struct codec *codec, char **text, struct error *err)
{
    AUTO(layout_free) struct layout layout = { 0 };
    return layout_parse(*text, &layout) ? 0 : error_set(err, -EINVAL, "\"%s\" is no topology", *text);
}

const struct codec codec_bind_unit = { .storage = STORE_STRING,
                                       .accept = accept_unit,
                                       .form = "T, C, S, N, X or Y; or for efficiency cores E, ET, ES, EN, EX or EY" };
const struct codec codec_bind_filter = { .storage = STORE_STRING,
                                         .accept = accept_filter,
                                         .form = "a topology such as ScCCCScCCC" };
const struct codec codec_bind_type = CODEC_WORD(accept_word, "binding type", "slot", "host");
const struct codec codec_bind_instance = CODEC_WORD(accept_word, "binding instance", "set", "env", "pe");
const struct codec codec_memory_binding =
    CODEC_WORD(accept_word, "memory binding", "cores", "cores:strict", "round_robin", "nlocal");
