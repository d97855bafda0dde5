/* What gethostname, gethostbyname and gethostbyaddr share. The cluster itself asks no resolver; these are for scripts.
 */
#pragma once

enum lookup { LOOKUP_SELF, LOOKUP_NAME, LOOKUP_ADDRESS };

/* All of main(). */
int resolve_main(enum lookup lookup, char **argv);
