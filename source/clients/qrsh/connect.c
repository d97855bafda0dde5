/* Reaching the command's shepherd: directly, or through the site's rsh_command and its kin. */
#include "base/version.h"
#include "model/kind.h"
#include "model/program.h"
#include "qrsh.h"
#include "stream/dial.h"

static bool on_config(unsigned type, void *message, void *text)
{
    const struct object_request *reply = message;
    if (type == MSG_OBJECT)
        object_unpack(&config_text_type, text, reply->data.data, reply->data.size, &(struct error){ 0 });
    return true; /* most hosts have no configuration of their own */
}

static int find_command(struct qrsh *qrsh, struct strv *ret, struct error *err)
{
    AUTO(config_text_clear) struct config_text global = { 0 }, local = { 0 };
    AUTO(config_freep) struct config *config = NULL;
    struct session *session = &qrsh->session;
    if (session_call(session, MSG_OBJECT_GET, &(struct object_request){ KIND_CONFIG, .name = "global" }, on_config,
                     &global, err) < 0 ||
        session_call(session, MSG_OBJECT_GET, &(struct object_request){ KIND_CONFIG, .name = session->cell.host },
                     on_config, &local, err) < 0 ||
        config_build(&global, &local, &config, err) < 0)
        return -EIO;
    strv_split(ret, text_or(config_command_for(config, qrsh->submission.spec.interaction), ""), BLANKS);
    if (ret->count == 0)
        return error_set(err, -EINVAL, "error: host %s starts \"%s\", but this host's command for it is builtin",
                         qrsh->address.host, qrsh->address.daemon_command);
    return 0;
}

static void add_arguments(const struct qrsh *qrsh, struct strv *words)
{
    const struct submission *submission = &qrsh->submission;
    AUTO(freep) char *port = xasprintf("%u", qrsh->address.port), *directory = cell_run_directory(&qrsh->session.cell),
                     *file = program_file(directory, qrsh->address.port);
    if (submission->spec.interaction == INTERACTION_LOGIN) { /* as telnet takes them */
        strv_push(words, qrsh->address.host);
        strv_push(words, port);
        return;
    }
    if (submission->no_stdin)
        strv_push(words, "-n");
    strv_push(words, "-p");
    strv_push(words, port);
    strv_push(words, qrsh->address.host);
    if (submission->spec.interaction == INTERACTION_COMMAND)
        strv_push_owned(
            words, xasprintf("exec '%s/utilbin/" PRODUCT_ARCH "/qrsh_starter' '%s'", qrsh->session.cell.root, file));
}

static int run_site_command(struct qrsh *qrsh, struct error *err)
{
    AUTO(strv_free) struct strv words = { 0 };
    if (find_command(qrsh, &words, err) < 0)
        return -EINVAL;
    session_disconnect(&qrsh->session);
    if (qrsh->x11.is_wanted)
        fprintf(stderr, "warning: -X is for the built-in transport; here it is up to %s to forward X11\n",
                words.items[0]);
    add_arguments(qrsh, &words);
    int status = escort_run(words.items, err);
    return status == STATUS_LOST ? error_usage(err, STATUS_LOST, "error: %s has failed", words.items[0]) : status;
}

int attend(struct qrsh *qrsh, struct error *err)
{
    const struct stream_address *to = &qrsh->address;
    if (to->daemon_command)
        return run_site_command(qrsh, err);
    session_disconnect(&qrsh->session);
    int fd = stream_dial(to->host, to->address, to->port, qrsh->session.cell.host, err);
    return fd < 0 ? fd : carry_streams(qrsh, fd, err);
}
