#include "client/dialect/style.h"

#include "wire/rows.h"

#define SGE_SCHEMAS "http://arc.liv.ac.uk/repos/darcs/sge/source/dist/util/resources/schemas/"
#define OCS_SCHEMAS "https://github.com/hpc-gridware/clusterscheduler/blob/master/source/dist/util/resources/schemas/"

/* clang-format off */
static const struct dialect_style styles[DIALECT_COUNT] = {
    [DIALECT_SGE] = { .id_width = 7, .list_date = DATE_TABLE,
                      .schemas = SGE_SCHEMAS, .xml_list_date = DATE_ISO, .xml_details_date = DATE_EPOCH },
    [DIALECT_OCS] = { .query_parts = QUERY_DIALECT | QUERY_WHOLE_COUNTS,
                      .id_width = 10, .list_date = DATE_SORTABLE,
                      .schemas = OCS_SCHEMAS, .xml_list_date = DATE_ISO_USEC, .xml_details_date = DATE_ISO_USEC,
                      .request_sets = true },
    [DIALECT_UGE] = { .query_parts = QUERY_DIALECT, .offered = "m_mem_free",
                      .id_width = 10, .class_width = 30, .list_date = DATE_TABLE,
                      .schemas = SGE_SCHEMAS, .xml_list_date = DATE_ISO, .xml_details_date = DATE_EPOCH },
};
/* clang-format on */

static enum dialect chosen;
static struct dialect_style adjusted;

void dialect_use(enum dialect dialect)
{
    chosen = dialect;
    adjusted = styles[dialect];
    if (getenv("SGE_QSTAT_SGE_COMPATIBILITY")) {
        adjusted.xml_list_date = styles[DIALECT_SGE].xml_list_date;
        adjusted.xml_details_date = styles[DIALECT_SGE].xml_details_date;
    }
}

enum dialect dialect_in_use(void)
{
    return chosen;
}

const struct dialect_style *dialect_style(void)
{
    return chosen == DIALECT_SGE ? &styles[DIALECT_SGE] : &adjusted;
}
