#include "model/devices.h"

#include "base/text.h"

#define MOST_DEVICES 1024

static const char *mode_of(const char *first, const char *second)
{
    bool reads = strchr(first, 'r') || strchr(second, 'r'), writes = strchr(first, 'w') || strchr(second, 'w');
    return reads && writes ? "rw" : writes ? "w" : "r";
}

int devices_parse(const char *text, struct strv *pairs, struct error *err)
{
    AUTO(strv_free) struct strv entries = { 0 };
    strv_split(&entries, text, ";");
    EACH (char, entry, &entries) {
        char *path = text_trim(entry), *mode = strchr(path, '='), *colon = strrchr(path, ':');
        if (!mode && colon && strspn(colon + 1, "rw") == strlen(colon + 1)) /* a path may have colons of its own */
            mode = colon;
        if (mode)
            *mode++ = '\0';
        if (!text_after(path, "/dev/") || strstr(path, "/.") || strstr(path, "//") || strpbrk(path, BLANKS))
            return error_set(err, -EINVAL, "\"%s\" is not the plain path of a file in /dev", path);
        if (mode && (!*mode || strspn(mode, "rw") != strlen(mode)))
            return error_set(err, -EINVAL, "the mode \"%s\" of %s is none of r, w and rw", mode, path);
        if (pairs->count == MOST_DEVICES)
            return error_set(err, -E2BIG, "there are more than %d devices", MOST_DEVICES);
        pairs_set(pairs, path, mode_of(text_or(mode, "r"), text_or(pairs_get(pairs, path), "")));
    }
    return 0;
}
