#include "standalone/home.h"

#include "base/file.h"
#include "base/text.h"
#include "wire/cell.h"

#include <poll.h>
#include <pwd.h>

#define PATIENCE_MSEC 200

/* An action in brackets may say to look further. */
static bool files_come_first(void)
{
    AUTO(buf_free) struct buf text = { 0 };
    char source[8], next;
    buf_putc(&text, '\n');
    const char *line =
        file_read(AT_FDCWD, "/etc/nsswitch.conf", MIB, &text) == 0 ? strstr(text.data, "\npasswd:") : NULL;
    return line && !strstr(line + 1, "\npasswd:") && sscanf(line, " passwd: %7s %c", source, &next) == 2 &&
           streq(source, "files") && next != '[';
}

static bool read_passwd(uid_t uid, char **ret)
{
    FILE *file = fopen("/etc/passwd", "re");
    const struct passwd *entry = NULL;
    while (file && (entry = fgetpwent(file)) && (entry->pw_uid != uid || strchr("+-", *entry->pw_name)))
        continue;
    if (entry)
        *ret = xstrdup(entry->pw_dir);
    if (file)
        fclose(file);
    return entry;
}

static bool ask_relay(char **ret)
{
    AUTO(cell_free) struct cell cell = { 0 };
    struct error err;
    struct ucred peer;
    char path[PATH_MAX];
    AUTO(closep) int fd = cell_load(&cell, &err) < 0 ? -1 : cell_connect(&cell, CELL_HOMES, &peer, &err);
    ssize_t size =
        fd >= 0 && poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, PATIENCE_MSEC) > 0 ? read(fd, path, sizeof path) : 0;
    if (size <= 0 || path[size - 1])
        return false;
    *ret = xstrdup(path);
    return true;
}

bool home_find_quickly(uid_t uid, char **ret)
{
    return (files_come_first() && read_passwd(uid, ret)) || (uid == geteuid() && ask_relay(ret));
}
