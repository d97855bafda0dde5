/* A host's threads, and the units that they form, as a text such as SNXYCTTYCTT describes them.
 *
 * S, N, X and Y begin a socket, a NUMA node, an L3 and an L2 cache. C begins a core, and E an efficiency core. T is a
 * thread, and a core without any has one. A letter in lower case marks all threads of its unit. */
#pragma once

#include "model/codecs.h"

#define LAYOUT_MOST_LETTERS 65535
/* The load value with a host's layout. It marks the cores that execd has chosen for -binding. */
#define LAYOUT_LOAD_VALUE "m_layout"

enum unit_kind { UNIT_THREAD, UNIT_CORE, UNIT_SOCKET, UNIT_NODE, UNIT_L3, UNIT_L2, UNIT_KINDS };

struct layout_thread {
    uint16_t unit[UNIT_KINDS];               /* counted from 0 through the host */
    uint16_t core_in_socket, thread_in_core; /* also from 0 */
    bool efficient, marked;
};

struct layout {
    struct layout_thread *threads;
    uint32_t count;
    bool names_threads;
};

void layout_free(struct layout *layout);
/* Replaces *ret, which is left empty if the text is no layout. Where a host has no nodes or no L3 caches, its sockets
 * stand for them; its cores stand for L2 caches. */
bool layout_parse(const char *text, struct layout *ret);
/* Whether they have the same sockets and cores, and the same threads if the mask names any. */
bool layout_has_shape(const struct layout *layout, const struct layout *mask);
/* Sets open[i] for each thread that the mask has in capitals, and leaves the others. */
void layout_open(const struct layout *layout, const struct layout *mask, bool *open);

/* socket,core:... of the cores that have the threads in these places, which are sorted. NULL for none. */
char *layout_name_cores(const struct layout *layout, const struct ids *places);

/* What -bunit names: the threads of one kind of core within each unit. */
struct bind_unit {
    enum unit_kind kind;
    bool efficient;
};
bool bind_unit_parse(const char *text, struct bind_unit *ret);

/* One unit: those of the threads from `first` up to `end` that are open and of the right kind of core. */
struct unit_span {
    uint32_t first, end, size;
};
/* Moves a span, which starts zeroed, to the next unit that has such threads. */
bool layout_next_unit(const struct layout *layout, struct bind_unit unit, const bool *open, struct unit_span *span);

/* For -bunit, -btype, -bfilter, -binstance and -mbind. */
extern const struct codec codec_bind_unit, codec_bind_type, codec_bind_filter, codec_bind_instance,
    codec_memory_binding;
