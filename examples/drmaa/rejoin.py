#!/usr/bin/python3
"""A session outlives its program.

  rejoin.py start COMMAND [ARGUMENT...]   submits a job, prints the session's contact, and leaves
  rejoin.py collect CONTACT               reaps that session's jobs, also those that have ended meanwhile
"""

import contextlib
import sys

import drmaa

if len(sys.argv) < 3 or sys.argv[1] not in ("start", "collect"):
    sys.exit(__doc__)
session = drmaa.Session()
if sys.argv[1] == "start":
    session.initialize()
    job = session.createJobTemplate()
    job.remoteCommand, job.args = sys.argv[2], sys.argv[3:]
    session.runJob(job)
    print(session.contact)
else:
    session.initialize(sys.argv[2])
    with contextlib.suppress(drmaa.InvalidJobException):  # none is left
        while True:
            ended = session.wait(session.JOB_IDS_SESSION_ANY, session.TIMEOUT_WAIT_FOREVER)
            print(f"job {ended.jobId} exited with {ended.exitStatus}")
session.exit()
