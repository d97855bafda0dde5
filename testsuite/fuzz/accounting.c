/* A line of an accounting file, in any of its formats. */
#include "fuzz.h"

#include "acct/granted.h"
#include "acct/requests.h"

static void price_run(const struct acct_line *line)
{
    static struct catalog catalog;
    static struct capacity capacity;
    static struct rates rates;
    static struct acct_judge judge = { &catalog, &capacity, &rates };
    AUTO(acct_run_free) struct acct_run run = { 0 };
    if (!rates.path) {
        AUTO(buf_free) struct buf text = { 0 };
        buf_puts(&text, "slots 0.02\nslots 0.5 queues=gpu.q from=2024-03-01\ngpu 1.1\nmemory 0.003\n");
        catalog_init(&catalog);
        REQUIRE(rates_parse("rates", &text, &catalog, &rates, &(struct error){ 0 }) == 0);
        acct_judge_init(&judge);
    }
    acct_run_read(&run, &judge, line);
    for (uint32_t i = 0; i < run.place_count; i++)
        place_cost(&run, &judge, &run.places[i], run.span);
}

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
    price_run(&line);
    return 0;
}
