#include "browser.h"

#include "base/file.h"
#include "base/text.h"
#include "client/words.h"

#include <spawn.h>

/* Everybody can read a program's arguments, and the first to follow the link is signed in. So the browser gets a file
 * that only the user can read, and that leads on to it. The link has no character that HTML would mind. */
static char *write_page(const char *link)
{
    const char *own = getenv("XDG_RUNTIME_DIR");
    AUTO(freep) char *path = own && access(own, W_OK) == 0 ? xasprintf("%s/qmon.html", own) : home_file(".qmon.html");
    AUTO(freep) char *page = xasprintf("<!doctype html><meta http-equiv=\"refresh\" content=\"0; url=%s\">"
                                       "<title>Grid Engine</title><a href=\"%s\">Sign in</a>\n",
                                       link, link);
    return path && file_replace(AT_FDCWD, path, 0600, page, strlen(page)) == 0 ? TAKE(path) : NULL;
}

bool browser_open(const char *link)
{
    AUTO(strv_free) struct strv words = { 0 };
    const char *chosen = text_or(getenv("BROWSER"), "");
    AUTO(freep) char *first = xstrndup(chosen, strcspn(chosen, ":"));
    pid_t pid;
    strv_split(&words, first, BLANKS);
    strv_remove(&words, "%s");
    if (words.count == 0 && (getenv("DISPLAY") || getenv("WAYLAND_DISPLAY")))
        strv_push(&words, "xdg-open");
    char *path = words.count ? write_page(link) : NULL;
    if (path)
        strv_push_owned(&words, path);
    return path && posix_spawnp(&pid, words.items[0], NULL, NULL, words.items, environ) == 0;
}
