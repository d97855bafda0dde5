/* sge_reader: sends a run's output file to qlog. execd starts it, and it learns all from the run's mark, or for a run
 * that is over from qmaster. It is the owner's before it looks at a path or at the network. */
#pragma once

/* Returns the exit status. */
int reader_run(void);
