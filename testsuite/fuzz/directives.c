/* Job scripts, with the options of each command that takes them. */
#include "fuzz.h"

#include "client/submission.h"

static bool has_letters(const uint8_t *data, size_t size, const char *letters)
{
    const char *next = letters;
    for (const uint8_t *at = data; at < data + size && *next; at++)
        if (!strchr("'\"\\", *at))
            next = *at == (uint8_t)*next ? next + 1 : letters + (*at == (uint8_t)*letters);
    return !*next;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(buf_free) struct buf script = { 0 };
    struct error err;
    /* -@ must not lead out of this directory, and -help ends the process. Quotes may split either. */
    if ((memchr(data, '@', size) && memchr(data, '/', size)) || has_letters(data, size, "-help"))
        return 0;
    buf_append(&script, data, size);
    if (text_normalize(&script, &err) < 0)
        return 0;
    for (enum submit_command command = COMMAND_QSUB; command <= COMMAND_QRSUB; command++) {
        AUTO(submission_free) struct submission submission = { .command = command };
        directives_apply(&submission, "job.sh", &script, "#$", &err);
    }
    return 0;
}
