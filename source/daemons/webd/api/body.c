#include "api/body.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

int body_parse(struct call *call, const char *members, json_t **ret, struct error *err)
{
    AUTO(strv_free) struct strv known = { 0 };
    size_t mark = text_after(buf_text(&call->body), BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    json_error_t problem = { 0 };
    *ret = call->body.size
               ? json_loadb(call->body.data + mark, call->body.size - mark, JSON_REJECT_DUPLICATES, &problem)
               : json_object();
    if (!*ret)
        return call_fail(call, PROBLEM_BAD_REQUEST, err, "the body is no JSON: line %d, column %d: %s", problem.line,
                         problem.column, problem.text);
    if (!json_is_object(*ret))
        return call_fail(call, PROBLEM_BAD_REQUEST, err, "the body must be a JSON object");
    strv_split(&known, members, " ");
    for (void *at = json_object_iter(*ret); at; at = json_object_iter_next(*ret, at))
        if (!strv_contains(&known, json_object_iter_key(at)))
            return call_fail(call, PROBLEM_BAD_REQUEST, err, "there is no member \"%s\" here%s%s",
                             json_object_iter_key(at), known.count ? "; there are: " : "", members);
    return 0;
}

int body_text(struct call *call, const json_t *body, const char *name, const char **ret, struct error *err)
{
    const json_t *value = json_object_get(body, name);
    if (!value || json_is_null(value))
        return 0;
    *ret = json_string_value(value);
    return *ret ? 0 : call_fail(call, PROBLEM_BAD_REQUEST, err, "%s must be a string", name);
}

int body_list(struct call *call, const json_t *body, const char *name, struct strv *ret, struct error *err)
{
    const json_t *list = json_object_get(body, name);
    bool is_valid = !list || json_is_null(list) || json_is_array(list);
    for (size_t i = 0; is_valid && i < json_array_size(list); i++)
        if ((is_valid = json_is_string(json_array_get(list, i))))
            strv_push(ret, json_string_value(json_array_get(list, i)));
    return is_valid
               ? 0
               : call_fail(call, PROBLEM_BAD_REQUEST, err, "%s must be a list of strings, one for each word", name);
}
