/* Handing qmaster the lines of a file of any length. */
#include "qconf.h"

#define BATCH_BYTES MIB

/* The variant is the verb. Each batch is on disk before the next leaves. */
int import_lines(const struct call *call, struct error *err)
{
    const char *path = call->arguments[0];
    AUTO(action_clear) struct action action = { .verb = call->option->variant };
    AUTO(fclosep) FILE *file = fopen(path, "re");
    AUTO(freep) char *line = NULL;
    size_t capacity = 0, batch = 0;
    if (!file)
        return error_errno(err, "error: cannot read \"%s\"", path);
    for (ssize_t length = 0; length >= 0 && !call->session->status;) {
        length = getline(&line, &capacity, file);
        if (length < 0 && ferror(file))
            return error_errno(err, "error: cannot read \"%s\"", path);
        if (length > 0 && *line != '#' && line[strspn(line, BLANKS)]) {
            strv_push_owned(&action.targets, xstrndup(line, strcspn(line, "\r\n")));
            batch += (size_t)length;
        }
        if (length >= 0 && batch < BATCH_BYTES)
            continue;
        if ((length < 0 || !call->settings->dry) && send_change(call, MSG_ADMIN, &action, NULL, NULL, err) < 0)
            return -EIO;
        strv_free(&action.targets);
        batch = 0;
    }
    return 0;
}
