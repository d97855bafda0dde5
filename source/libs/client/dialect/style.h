/* How the listings of each dialect differ. layouts.h has qstat -j, and qhost and qacct have tables of their own. */
#pragma once

#include "base/clock.h"
#include "wire/cell.h"

struct dialect_style {
    uint32_t query_parts; /* what more it needs of qmaster */
    const char *offered;  /* a resource that -F lists although nobody has named it */

    /* A job's line. */
    int id_width;
    int class_width; /* of the column after the queue; 0 for none */
    enum date_style list_date;

    /* XML */
    const char *schemas; /* parsers compare these addresses as names */
    enum date_style xml_list_date, xml_details_date;
    bool request_sets; /* qstat -j groups the requests by their scope */
};

/* A command speaks one dialect, as it has one locale. session_open() chooses the cell's; until then it is `sge`. */
void dialect_use(enum dialect dialect);
enum dialect dialect_in_use(void);
const struct dialect_style *dialect_style(void);
