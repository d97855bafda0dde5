/* A line of an accounting file, in any of its formats. */
#include "fuzz.h"

#include "acct/line.h"
#include "acct/requests.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(acct_line_free) struct acct_line line = { 0 };
    AUTO(buf_free) struct buf text = { 0 };
    const uint8_t *newline = memchr(data, '\n', size);
    size = newline ? (size_t)(newline - data) : size;
    AUTO(freep) char *padded = memcpy(xcalloc(size + ACCT_LINE_PADDING, 1), data, size);
    if (!acct_line_parse(&line, padded, size))
        return 0;
    for (enum acct_field field = 0; field < ACCT_JSON_FIELD_COUNT; field++) {
        slice_text(acct_field(&line, field), &text);
        acct_number(&line, field);
        acct_count(&line, field);
        acct_time(&line, field);
    }
    acct_is_pe_task(&line);
    acct_request(&line, "h_vmem");
    return 0;
}
