#include "views/shares.h"

#include "client/markup.h"

/* clang-format off */
#define COLUMN(name, style, member) { name, style, offsetof(struct share_row, member) }
const struct share_column share_columns[SHARE_COLUMNS] = {
    { "curr_time", SHARE_NOW },
    COLUMN("usage_time", SHARE_TIME, usage_usec),
    COLUMN("node_name", SHARE_TEXT, path),              COLUMN("user_name", SHARE_TEXT, user),              COLUMN("project_name", SHARE_TEXT, project),
    COLUMN("shares", SHARE_COUNT, shares),              COLUMN("job_count", SHARE_COUNT, jobs),
    COLUMN("level%", SHARE_REAL, level),                COLUMN("total%", SHARE_REAL, total),
    COLUMN("long_target_share", SHARE_REAL, long_target), COLUMN("short_target_share", SHARE_REAL, short_target),
    COLUMN("actual_share", SHARE_REAL, actual),         COLUMN("usage", SHARE_REAL, usage),
    COLUMN("cpu", SHARE_REAL, decayed.of[USAGE_CPU]),   COLUMN("mem", SHARE_REAL, decayed.of[USAGE_MEM]),   COLUMN("io", SHARE_REAL, decayed.of[USAGE_IO]),
    COLUMN("ltcpu", SHARE_REAL, lifetime.of[USAGE_CPU]), COLUMN("ltmem", SHARE_REAL, lifetime.of[USAGE_MEM]), COLUMN("ltio", SHARE_REAL, lifetime.of[USAGE_IO]),
    COLUMN("wallclock", SHARE_REAL, decayed.of[USAGE_WALLCLOCK]), COLUMN("ltwallclock", SHARE_REAL, lifetime.of[USAGE_WALLCLOCK]),
};
/* clang-format on */

const void *share_value(const struct share_column *column, const struct share_row *row, const uint64_t *time_usec)
{
    return column->style == SHARE_NOW ? (const void *)time_usec : (const char *)row + column->offset;
}

void view_shares(const struct ids *fields, const struct vec *rows, uint64_t time_usec, struct buf *out)
{
    struct json_writer json = { .out = out };
    status_open_json(&json, "nodes");
    EACH (struct share_row, row, rows) {
        json_open(&json, NULL, '{');
        for (uint32_t i = 0; i < fields->count; i++) {
            const struct share_column *column = &share_columns[fields->items[i]];
            const void *value = share_value(column, row, &time_usec);
            if (column->style == SHARE_TEXT)
                json_put_text(&json, column->name, *(char *const *)value);
            else if (column->style == SHARE_COUNT)
                json_put_integer(&json, column->name, *(const uint32_t *)value);
            else if (column->style == SHARE_REAL)
                json_put_number(&json, column->name, *(const double *)value);
            else
                json_put_time(&json, column->name, *(const uint64_t *)value);
        }
        json_close(&json, '}');
    }
    status_close_json(&json);
}
