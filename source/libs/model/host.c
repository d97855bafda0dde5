#include "model/host.h"

/* clang-format off */
static const struct field host_fields[] = {
    FIELD(1, "hostname",         struct host, name,             codec_host,        "template"),
    FIELD(2, "load_scaling",     struct host, load_scaling,     codec_factors,     NULL),
    FIELD(3, "complex_values",   struct host, complex_values,   codec_pairs,       NULL, .refers = KIND_COMPLEX),
    USER_LIST_FIELDS(4, struct host, codec_names, NULL),
    PROJECT_LIST_FIELDS(6, struct host, codec_names, NULL),
    FIELD(8, "usage_scaling",    struct host, usage_scaling,    codec_factors,     NULL),
    FIELD(9, "report_variables", struct host, report_variables, codec_comma_names, NULL),
    FOREIGN_FIELD(10, "license_constraints",      struct host, 0, NULL, FIELD_IDLE),
    FOREIGN_FIELD(11, "license_oversubscription", struct host, 1, NULL, FIELD_IDLE),
    /* qconf -se prints these two, and its output must load again. */
    OBSOLETE_FIELD("load_values"), OBSOLETE_FIELD("processors"),
};

static const struct field hostgroup_fields[] = {
    FIELD(1, "group_name", struct hostgroup, name,    codec_host,  "@template"),
    FIELD(2, "hostlist",   struct hostgroup, members, codec_hosts, NULL, .refers = KIND_HOSTGROUP),
};
/* clang-format on */

const struct object_type host_type =
    OBJECT_TYPE("host", struct host, host_fields, KEEPS_UNKNOWN(struct host), .name_width = 22);
const struct object_type hostgroup_type =
    OBJECT_TYPE("host group", struct hostgroup, hostgroup_fields, KEEPS_UNKNOWN(struct hostgroup));
