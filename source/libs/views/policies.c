#include "views/policies.h"

#include "base/number.h"
#include "client/markup.h"

#include <math.h>

static void put_amount(struct json_writer *json, const char *key, const char *text)
{
    double number;
    if (text && (parse_size(text, &number) || parse_duration(text, &number)))
        json_put_number(json, key, number);
    else
        json_put_text(json, key, text);
}

void view_quota(struct json_writer *json, const struct quota_row *row)
{
    json_open(json, NULL, '{');
    json_put_text(json, "rule", row->rule);
    json_put_text(json, "resource", row->resource);
    put_amount(json, "limit", row->limit);
    put_amount(json, "used", row->used);
    json_put_pairs(json, "filters", &row->filters, false);
    json_close(json, '}');
}

int64_t budget_cents_left(const struct budget_row *row)
{
    return (int64_t)(row->amount - row->spent - row->claimed);
}

void view_budgets(const struct vec *rows, struct buf *out)
{
    struct json_writer json = { .out = out };
    status_open_json(&json, "budgets");
    EACH (struct budget_row, row, rows) {
        json_open(&json, NULL, '{');
        json_put_text(&json, "name", row->name);
        json_put_list(&json, "projects", &row->projects);
        json_put_list(&json, "users", &row->users);
        json_put_text(&json, "period", row->period);
        json_put_time(&json, "from", row->from * USEC_PER_SEC);
        json_put_time(&json, "until", row->until * USEC_PER_SEC);
        json_put_number(&json, "amount", (double)row->amount / 100);
        json_put_number(&json, "spent", row->is_known ? (double)row->spent / 100 : NAN);
        json_put_number(&json, "claimed", row->is_known ? (double)row->claimed / 100 : NAN);
        json_put_number(&json, "left", row->is_known ? (double)budget_cents_left(row) / 100 : NAN);
        json_put_text(&json, "problem", row->problem);
        json_close(&json, '}');
    }
    status_close_json(&json);
}
