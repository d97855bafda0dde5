/* Giving a job the options of its class. qmaster then checks that the job keeps to the class. */
#pragma once

#include "client/options.h"

/* Gives a zeroed spec the values that the rules of a class specify. It is to be cleared after a failure too. */
int class_read_values(const struct vec *rules, struct job_spec *ret, struct error *err);
/* The rules of "class[.variant]". There are none for a class that does not exist: qmaster has the words for that. */
int class_fetch_rules(const struct cell *cell, const char *request, struct vec *ret, struct error *err);
/* Puts the values of the rules under a job that is complete, as if they had been its first options. */
int class_put_under(const struct vec *rules, struct submission *submission, struct error *err);
