/* The site's load sensors. Each gets an empty line in every load_report_time, and answers when it likes: a sensor that
 * hangs or prints rubbish holds up nothing. One that stays silent loses its values, and is started again. */
#pragma once

#include "execd.h"

/* It also follows the configuration. */
void sensors_ask(struct execd *execd);
void sensors_add_values(const struct execd *execd, struct strv *load);
void sensors_stop(struct execd *execd);
