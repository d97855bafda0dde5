#include "migrate/xml.h"

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"

#include <sys/mman.h>

#define MOST_DEPTH 32

/* The root's closing tag is the only one that is not indented. */
static bool is_whole(const struct xml_document *document)
{
    const char *last = memrchr(document->start, '<', (size_t)(document->end - document->start));
    return last && last > document->start && last[-1] == '\n' && document->end - last > 2 && last[1] == '/' &&
           memchr(last, '>', (size_t)(document->end - last));
}

int xml_document_open(struct xml_document *document, const char *path, struct error *err)
{
    AUTO(closep) int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return error_errno(err, "cannot read \"%s\"", path);
    if (status.st_size == 0)
        return error_set(err, -EBADMSG, "\"%s\" is empty", path);
    const char *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (data == MAP_FAILED)
        return error_errno(err, "cannot read \"%s\"", path);
    document->start = data;
    document->end = data + status.st_size;
    return is_whole(document) ? 0 : error_set(err, -EBADMSG, "\"%s\" is cut off, or is no XML of qstat", path);
}

void xml_document_close(struct xml_document *document)
{
    if (document->start)
        munmap((void *)document->start, (size_t)(document->end - document->start));
    document->start = document->end = NULL;
}

const char *xml_find(const struct xml_document *document, const char *from, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = from; at && at + 1 < document->end;) {
        at = memchr(at + 1, '<', (size_t)(document->end - at - 1));
        if (at && (size_t)(document->end - at) > length + 1 && memcmp(at + 1, name, length) == 0 &&
            (at[length + 1] == '>' || at[length + 1] == ' '))
            return at;
    }
    return NULL;
}

/* Returns the length of the reference, or 0 if there is none. */
static size_t put_reference(const struct xml_document *document, const char *at, struct buf *out)
{
    static const char *const names[][2] = { { "&lt;", "<" },    { "&gt;", ">" },   { "&amp;", "&" },
                                            { "&quot;", "\"" }, { "&apos;", "'" }, { "%lt;", "<" } };
    char *end = NULL;
    for (size_t i = 0; i < ARRAY_SIZE(names) - !document->percent_lt; i++) {
        if (text_after(at, names[i][0])) {
            buf_puts(out, names[i][1]);
            return strlen(names[i][0]);
        }
    }
    unsigned long code = !text_after(at, "&#") ? 0
                         : at[2] == 'x'        ? strtoul(at + 3, &end, 16)
                                               : strtoul(at + 2, &end, 10);
    if (code == 0 || code > 0x10FFFF || *end != ';')
        return 0;
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    buf_putc(out, (char)(more ? 0xFF80UL >> more | code >> 6 * more : code));
    while (more-- > 0)
        buf_putc(out, (char)(0x80 | (code >> 6 * more & 0x3F)));
    return (size_t)(end + 1 - at);
}

static char *decode(const struct xml_document *document, const char *start, const char *end)
{
    AUTO(freep) char *raw = xstrndup(start, (size_t)(end - start));
    struct buf text = { 0 };
    if (!strpbrk(raw, "&%"))
        return TAKE(raw);
    for (const char *at = raw; *at;) {
        size_t length = strchr("&%", *at) ? put_reference(document, at, &text) : 0;
        if (length == 0)
            buf_putc(&text, *at);
        at += MAX(length, 1);
    }
    return buf_take(&text);
}

static void node_free(struct xml_node *node) /* NOLINT(misc-no-recursion): up to MOST_DEPTH */
{
    EACH (struct xml_node, child, &node->children)
        node_free(child);
    vec_free(&node->children);
    free(node->name);
    free(node->text);
    free(node);
}

void xml_node_freep(struct xml_node **node)
{
    if (*node)
        node_free(*node);
}

static const char *next_byte(const struct xml_document *document, const char *from, char byte)
{
    return memchr(from, byte, (size_t)(document->end - from));
}

/* Some lists have blanks in their names, so only the first word counts. */
static size_t name_length(const char *name)
{
    size_t length = 0;
    while (name[length] != '>' && name[length] != ' ' && name[length] != '/')
        length++;
    return length;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static struct xml_node *parse(const struct xml_document *document, const char **cursor, int depth)
{
    const char *name = *cursor + 1, *tag_end = next_byte(document, name, '>');
    if (!tag_end || *name == '/' || depth > MOST_DEPTH)
        return NULL;
    AUTO(xml_node_freep) struct xml_node *node = xcalloc(1, sizeof *node);
    const char *text = *cursor = tag_end + 1, *tag = text;
    node->name = xstrndup(name, name_length(name));
    for (bool open = tag_end[-1] != '/'; open;) {
        if (!(tag = next_byte(document, *cursor, '<')) || !(tag_end = next_byte(document, tag, '>')))
            return NULL;
        open = tag[1] != '/';
        *cursor = open ? tag : tag_end + 1;
        struct xml_node *child = open ? parse(document, cursor, depth + 1) : NULL;
        if (open ? !child : name_length(tag + 2) != name_length(name) || memcmp(tag + 2, name, name_length(name)) != 0)
            return NULL;
        if (child)
            vec_push(&node->children, child);
    }
    node->text = decode(document, text, node->children.count ? text : tag);
    return TAKE(node);
}

struct xml_node *xml_parse(const struct xml_document *document, const char *at)
{
    return parse(document, &at, 0);
}

const struct xml_node *xml_child(const struct xml_node *node, const char *name)
{
    if (node)
        EACH (const struct xml_node, child, &node->children)
            if (streq(child->name, name))
                return child;
    return NULL;
}

const char *xml_child_text(const struct xml_node *node, const char *name)
{
    const struct xml_node *child = xml_child(node, name);
    return child ? child->text : "";
}

uint32_t xml_child_number(const struct xml_node *node, const char *name)
{
    uint32_t number;
    return parse_u32(xml_child_text(node, name), &number) ? number : 0;
}

const struct vec *xml_items(const struct xml_node *node, const char *name)
{
    static const struct vec none;
    const struct xml_node *child = xml_child(node, name);
    return child ? &child->children : &none;
}
