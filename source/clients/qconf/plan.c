#include "plan.h"

void steps_add(struct vec *steps, enum kind kind, const void *object, bool removes)
{
    struct step *step = xmalloc(sizeof *step);
    *step = (struct step){ .kind = kind, .object = object_copy(kinds[kind].type, object), .removes = removes };
    vec_push(steps, step);
}

static void steps_free(struct vec *steps)
{
    EACH (struct step, step, steps) {
        object_free(kinds[step->kind].type, step->object);
        free(step);
    }
    vec_free(steps);
}

void plan_free(struct plan *plan)
{
    catalog_free(&plan->model);
    steps_free(&plan->waiting);
    steps_free(&plan->steps);
}

int plan_check_step(const struct plan *plan, const struct step *step, struct error *err)
{
    return step->removes ? catalog_check_remove(&plan->model, step->kind, object_name(step->object), err)
                         : catalog_check_put(&plan->model, step->kind, step->object, err);
}

/* Says whether any step has become possible. */
static bool take_possible_steps(struct plan *plan)
{
    AUTO(vec_free) struct vec tried = plan->waiting;
    struct error err;
    plan->waiting = (struct vec){ 0 };
    EACH (struct step, step, &tried) {
        const char *name = object_name(step->object);
        bool possible = plan_check_step(plan, step, &err) == 0;
        vec_push(possible ? &plan->steps : &plan->waiting, step);
        step->verb = step->removes ? "delete" : catalog_find(&plan->model, step->kind, name) ? "change" : "add";
        if (possible && step->removes)
            catalog_remove(&plan->model, step->kind, name);
        else if (possible)
            catalog_put(&plan->model, step->kind, object_copy(kinds[step->kind].type, step->object));
    }
    return plan->waiting.count < tried.count;
}

/* Queues may be subordinate to each other, and departments may swap members. Such an object gets a first step
 * without that tie. */
static bool loosen_ties(struct plan *plan)
{
    AUTO(vec_free) struct vec loose = { 0 };
    EACH (struct step, step, &plan->waiting) {
        if (step->loosened || (step->kind != KIND_QUEUE && (step->kind != KIND_USERSET || step->removes)))
            continue;
        steps_add(&loose, step->kind, step->object, false);
        struct step *first = loose.items[loose.count - 1];
        step->loosened = first->loosened = first->is_interim = true;
        if (step->kind == KIND_QUEUE)
            object_set_line(KIND_QUEUE, first->object, &(struct keyline){ "subordinate_list", "NONE" },
                            &(struct error){ 0 });
        else
            object_set(&userset_type, first->object, "type", "ACL", &(struct error){ 0 });
        if (plan_check_step(plan, first, &(struct error){ 0 }) < 0) {
            vec_truncate(&loose, loose.count - 1);
            object_free(kinds[first->kind].type, first->object);
            free(first);
        }
    }
    for (uint32_t i = 0; i < loose.count; i++)
        vec_insert(&plan->waiting, i, loose.items[i]);
    return loose.count > 0;
}

void plan_order(struct plan *plan)
{
    while (take_possible_steps(plan) || loosen_ties(plan))
        continue;
}
