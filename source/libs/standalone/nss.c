/* Stands in for base/nss.c in the commands that are linked statically, and so cannot load the name service's modules.
 * sge_lookup asks for them, once for each question. */
#include "base/nss.h"

#include "base/file.h"
#include "base/map.h"
#include "base/text.h"
#include "base/version.h"
#include "standalone/home.h"

#include <spawn.h>
#include <sys/wait.h>

static int run(char *const *arguments, struct buf *out)
{
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0 || (errno = posix_spawn_file_actions_init(&actions)))
        return -errno;
    AUTO(closep) int reading = ends[0];
    int code = posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    if (code == 0)
        code = posix_spawn(&child, *arguments, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    int rc = code ? -code : fd_read_all(reading, MIB, out);
    while (!code && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    return rc == 0 && out->size == 0 ? -EIO : rc;
}

/* To go on without an answer would be to take it for "not found". */
static const struct strv *ask(const char *kind, const char *key)
{
    static struct map answers;
    AUTO(freep) char *question = xasprintf("%s %s", kind, key);
    struct strv *answer = map_get(&answers, question);
    if (answer)
        return answer;
    AUTO(freep) char *program = xasprintf("%s/utilbin/" PRODUCT_ARCH "/sge_lookup", text_or(getenv("SGE_ROOT"), ""));
    AUTO(buf_free) struct buf text = { 0 };
    int rc = run((char *[]){ program, (char *)kind, (char *)key, NULL }, &text);
    if (rc < 0) {
        fprintf(stderr, "%s: cannot run %s: %s\n", program_invocation_short_name, program, strerror(-rc));
        exit(1);
    }
    map_put(&answers, question, answer = xcalloc(1, sizeof *answer));
    strv_split(answer, text.data, "\n");
    return answer;
}

static int ask_text(const char *kind, const char *name, uint32_t id, char **ret)
{
    AUTO(freep) char *key = name ? xstrdup(name) : xasprintf("%u", id);
    const struct strv *answer = ask(kind, key);
    if (answer->count)
        *ret = xstrdup(answer->items[0]);
    return answer->count ? 0 : -ENOENT;
}

static uint32_t number_at(const struct strv *answer, uint32_t line)
{
    return (uint32_t)strtoul(answer->items[line], NULL, 10);
}

int nss_user_name(uid_t uid, char **ret)
{
    return ask_text("-user-name", NULL, uid, ret);
}

int nss_user_ids(const char *name, uid_t *ret_uid, gid_t *ret_gid)
{
    const struct strv *answer = ask("-user-ids", name);
    if (answer->count < 2)
        return -ENOENT;
    *ret_uid = number_at(answer, 0);
    *ret_gid = number_at(answer, 1);
    return 0;
}

int nss_home(const char *user, uid_t uid, char **ret)
{
    return !user && home_find_quickly(uid, ret) ? 0 : ask_text(user ? "-home" : "-home-of-id", user, uid, ret);
}

int nss_group_name(gid_t gid, char **ret)
{
    return ask_text("-group-name", NULL, gid, ret);
}

int nss_group_id(const char *name, gid_t *ret)
{
    const struct strv *answer = ask("-group-id", name);
    if (answer->count)
        *ret = number_at(answer, 0);
    return answer->count ? 0 : -ENOENT;
}

void nss_host_names(const char *name, struct strv *out)
{
    strv_extend(out, ask("-host-names", name));
}
