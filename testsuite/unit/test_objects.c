/* The field tables, in their text and binary forms. */
#include "unit.h"

#include "model/catalog.h"
#include "model/keyfile.h"
#include "model/quota.h"
#include "wire/frame.h"
#include "wire/messages.h"

static void check_type(const struct object_type *type)
{
    void *object = object_new(type), *copy = object_copy(type, object);
    CU_ASSERT(object_equal(type, object, copy));
    for (size_t i = 0; i < type->count; i++)
        for (size_t k = 0; k < i; k++)
            if (type->fields[i].tag && type->fields[i].tag == type->fields[k].tag)
                ASSERT_TEXT(type->fields[i].name, "a field with a tag of its own");
    object_free(type, object);
    object_free(type, copy);
}

TEST(every_table_has_distinct_tags_and_valid_defaults)
{
    for (enum kind kind = KIND_NONE + 1; kind < KIND_COUNT; kind++)
        check_type(kinds[kind].type);
    for (enum message type = 0; type < MSG_COUNT; type++)
        check_type(message_types[type]);
    check_type(&job_spec_type);
    check_type(&request_type);
    check_type(&launch_type);
}

TEST(what_is_printed_loads_again)
{
    const struct object_type *types[] = { &queue_type,   &host_type, &pe_type,          &userset_type,
                                          &project_type, &user_type, &sched_config_type };
    for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
        AUTO(strv_free) struct strv pairs = { 0 };
        void *object = object_new(types[i]), *loaded = object_new(types[i]);
        object_describe(types[i], object, &pairs);
        EACH (char, pair, &pairs)
            CU_ASSERT(object_set(types[i], loaded, kept(pair_name(pair)), pair_value(pair), &(struct error){ 0 }) == 0);
        CU_ASSERT(object_equal(types[i], object, loaded));
        object_free(types[i], object);
        object_free(types[i], loaded);
    }
}

TEST(fields_of_a_later_release_survive)
{
    static const char later[] = "\x82\x01\xc4\x01x\xcc\xc8\x92\x01\x02"; /* { 1: "x", 200: [1, 2] } */
    AUTO(member_clear) struct member member = { 0 };
    AUTO(buf_free) struct buf packed = { 0 };
    CU_ASSERT(object_unpack(&member_type, &member, later, sizeof later - 1, &(struct error){ 0 }) == 0);
    object_pack(&member_type, &member, &packed);
    CU_ASSERT(packed.size == sizeof later - 1 && memcmp(packed.data, later, packed.size) == 0);
}

TEST(damaged_bytes_are_refused_or_give_a_whole_object)
{
    AUTO(queue_freep) struct queue *queue = object_new(&queue_type);
    AUTO(buf_free) struct buf packed = { 0 };
    struct error err;
    CU_ASSERT(queue_set(queue, "slots", "1,[node1=4]", &err) == 0);
    object_pack(&queue_type, queue, &packed);
    for (size_t at = 0; at < packed.size; at++) {
        AUTO(queue_clear) struct queue cut = { 0 }, changed = { 0 };
        char before = packed.data[at];
        CU_ASSERT(object_unpack(&queue_type, &cut, packed.data, at, &err) < 0);
        packed.data[at] = (char)draw(256);
        if (object_unpack(&queue_type, &changed, packed.data, packed.size, &err) == 0)
            object_free(&queue_type, object_copy(&queue_type, &changed));
        packed.data[at] = before;
    }
}

TEST(a_frame_is_checked_before_its_body_arrives)
{
    AUTO(buf_free) struct buf bytes = { 0 };
    struct frame frame;
    struct error err;
    frame_encode(&bytes, MSG_NOTE, &(struct note){ "hello", 3 }, 0);
    CU_ASSERT_FATAL(frame_parse_header(bytes.data, &frame, &err) == 0);
    frame_locate(&frame, bytes.data);
    AUTO(note_freep) struct note *note = frame_decode(&frame, &err);
    CU_ASSERT(note && streq(note->text, "hello") && note->status == 3);
    bytes.data[4] = 0x7f;
    CU_ASSERT(frame_parse_header(bytes.data, &frame, &err) == -EMSGSIZE);
    bytes.data[1] = 9;
    CU_ASSERT(frame_parse_header(bytes.data, &frame, &err) == -EPROTONOSUPPORT);
}

TEST(key_files_join_lines_and_count_them)
{
    AUTO(keylines_free) struct vec lines = { 0 };
    CU_ASSERT(keylines_read(given_file("f", "# c\r\n\r\nslots\t1,\\\r\n   [a=2]\r\nshell /bin/sh"), &lines,
                            &(struct error){ 0 }) == 0);
    CU_ASSERT_FATAL(lines.count == 2);
    const struct keyline *first = lines.items[0], *second = lines.items[1];
    ASSERT_TEXT(first->value, "1,[a=2]");
    CU_ASSERT(first->number == 3 && second->number == 5);
}

TEST(a_continuation_is_a_blank_and_needs_its_next_line)
{
    AUTO(keylines_free) struct vec lines = { 0 }, cut = { 0 };
    CU_ASSERT_FATAL(keylines_parse("prolog\xc2\xa0/bin/hook\\\n   first \\\n# why\n second\n", &lines) &&
                    lines.count == 1);
    ASSERT_TEXT(((struct keyline *)lines.items[0])->value, "/bin/hook first second");
    CU_ASSERT(!keylines_parse("slots 1, \\\n\n# why\n", &cut));
}

TEST(limits_are_shown_in_classic_forms)
{
    static const char *const forms[][3] = {
        { "h_vmem", "4GB", "4G" },
        { "h_vmem", "1.5g", "1.5g" },
        { "h_core", "unlimited", "INFINITY" },
        { "h_rt", "2d", "48:00:00" },
        { "h_rt", "3600", "3600" },
        { "h_rt", "1h30min", "1:30:00" },
        { "terminate_method", "TERM", "SIGTERM" },
    };
    for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
        AUTO(queue_freep) struct queue *queue = object_new(&queue_type);
        AUTO(buf_free) struct buf shown = { 0 };
        CU_ASSERT(queue_set(queue, forms[i][0], forms[i][1], &(struct error){ 0 }) == 0);
        field_format(object_field(&queue_type, forms[i][0]), queue, &shown);
        ASSERT_TEXT(shown.data, forms[i][2]);
    }
}

static int put_group(struct catalog *catalog, const char *name, const char *members, struct error *err)
{
    AUTO(hostgroup_freep) struct hostgroup *group = object_new(&hostgroup_type);
    text_replace(&group->name, name);
    strv_split(&group->members, members, " ");
    int rc = catalog_check_put(catalog, KIND_HOSTGROUP, group, err);
    if (rc == 0)
        catalog_put(catalog, KIND_HOSTGROUP, TAKE(group));
    return rc;
}

TEST(host_groups_have_no_cycles_and_a_depth)
{
    AUTO(catalog_free) struct catalog catalog = { 0 };
    struct error err;
    catalog_init(&catalog);
    CU_ASSERT(put_group(&catalog, "@g1", "node1", &err) == 0);
    for (int depth = 2; depth <= HOSTGROUP_MOST_NESTING + 1; depth++) {
        AUTO(freep) char *name = xasprintf("@g%d", depth), *below = xasprintf("@g%d", depth - 1);
        CU_ASSERT((put_group(&catalog, name, below, &err) == 0) == (depth <= HOSTGROUP_MOST_NESTING));
    }
    CU_ASSERT(catalog_group_has_host(&catalog, "@g64", "node1"));
    CU_ASSERT(put_group(&catalog, "@g1", "@g3", &err) < 0);
    ASSERT_CONTAINS(err.text, "cycle");
    CU_ASSERT(catalog_check_remove(&catalog, KIND_HOSTGROUP, "@g1", &err) < 0);
}

/* There are 2^31 ways from the top to the bottom. */
TEST(host_groups_may_share_groups_and_follow_their_changes)
{
    AUTO(catalog_free) struct catalog catalog = { 0 };
    struct error err;
    catalog_init(&catalog);
    CU_ASSERT(put_group(&catalog, "@both0", "node1", &err) == 0);
    for (int level = 1; level <= 31; level++) {
        AUTO(freep) char *left = xasprintf("@left%d", level), *right = xasprintf("@right%d", level),
                         *below = xasprintf("@both%d", level - 1), *both = xasprintf("@both%d", level),
                         *members = xasprintf("%s %s", left, right);
        CU_ASSERT(put_group(&catalog, left, below, &err) == 0 && put_group(&catalog, right, below, &err) == 0);
        CU_ASSERT(put_group(&catalog, both, members, &err) == 0);
    }
    CU_ASSERT(catalog_group_has_host(&catalog, "@both31", "node1"));
    CU_ASSERT(!catalog_group_has_host(&catalog, "@both31", "node2"));
    CU_ASSERT(put_group(&catalog, "@both0", "@both31", &err) < 0);
    CU_ASSERT(put_group(&catalog, "@both0", "node2", &err) == 0);
    CU_ASSERT(!catalog_group_has_host(&catalog, "@both31", "node1"));
    CU_ASSERT(catalog_group_has_host(&catalog, "@both31", "node2"));
    catalog_remove(&catalog, KIND_HOSTGROUP, "@both31");
    CU_ASSERT(!catalog_group_has_host(&catalog, "@both31", "node2"));
}

static const struct userset *put_userset(struct catalog *catalog, const char *name, const char *entries)
{
    struct userset *userset = object_new(&userset_type);
    text_replace(&userset->name, name);
    strv_split(&userset->entries, entries, " ");
    catalog_put(catalog, KIND_USERSET, userset);
    return userset;
}

TEST(an_unnamed_group_is_unknown_until_the_numbers_decide)
{
    AUTO(catalog_free) struct catalog catalog = { 0 };
    struct identity named = { .user = "alice", .group = "alice" }, unnamed = named;
    struct strv labs = { (char *[]){ "labs", NULL }, 1 };
    struct access admitting = { .user_lists = labs }, barring = { .xuser_lists = labs };
    unnamed.unnamed = (struct ids){ (uint32_t[]){ 2000 }, 1 };
    catalog_init(&catalog);
    const struct userset *userset = put_userset(&catalog, "labs", "bob @lab");
    CU_ASSERT(userset_judge(userset, &named) == MEMBER_NO && userset_judge(userset, &unnamed) == MEMBER_UNKNOWN);
    CU_ASSERT(!catalog_admits_user(&catalog, &admitting, &unnamed) &&
              !catalog_admits_user(&catalog, &barring, &unnamed));
    CU_ASSERT(catalog_admits_user(&catalog, &barring, &named));
    CU_ASSERT(userset_judge(put_userset(&catalog, "own", "@lab alice"), &unnamed) == MEMBER_YES);

    CU_ASSERT(catalog_set_group_id(&catalog, "lab", 2000) && !catalog_set_group_id(&catalog, "lab", 2000));
    CU_ASSERT(catalog_admits_user(&catalog, &admitting, &unnamed) &&
              !catalog_admits_user(&catalog, &barring, &unnamed));
    CU_ASSERT(catalog_set_group_id(&catalog, "lab", 2001));
    CU_ASSERT(!catalog_admits_user(&catalog, &admitting, &unnamed) &&
              catalog_admits_user(&catalog, &barring, &unnamed));
}

TEST(nothing_admits_a_user_whose_quotas_are_unknown)
{
    AUTO(catalog_free) struct catalog catalog = { 0 };
    struct identity who = { .user = "alice", .group = "alice", .unnamed = { (uint32_t[]){ 2000 }, 1 } };
    struct access open = { 0 };
    catalog_init(&catalog);
    put_userset(&catalog, "labs", "@lab");
    CU_ASSERT(catalog_admits_user(&catalog, &open, &who));
    struct quota_set *set = object_new(kinds[KIND_QUOTA].type);
    text_replace(&set->name, "few");
    set->enabled = true;
    strv_push(&set->rules, "users {!@la*} to slots=1");
    catalog_put(&catalog, KIND_QUOTA, set);
    CU_ASSERT(!catalog_admits_user(&catalog, &open, &who));
    catalog_remove(&catalog, KIND_QUOTA, "few");
    CU_ASSERT(catalog_admits_user(&catalog, &open, &who));
}

TEST(a_hosts_value_beats_its_groups)
{
    AUTO(catalog_free) struct catalog catalog = { 0 };
    AUTO(queue_freep) struct queue *queue = object_new(&queue_type);
    struct error err;
    catalog_init(&catalog);
    CU_ASSERT(put_group(&catalog, "@big", "a b", &err) == 0 &&
              queue_set(queue, "slots", "1,[a=2],[@big=8]", &err) == 0);
    AUTO(queue_freep) struct queue *a = catalog_queue_on_host(&catalog, queue, "a"),
                                   *b = catalog_queue_on_host(&catalog, queue, "b"),
                                   *c = catalog_queue_on_host(&catalog, queue, "c");
    CU_ASSERT(a->slots == 2 && b->slots == 8 && c->slots == 1);
}
