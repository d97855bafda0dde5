#!/usr/bin/python3
"""Runs an array of four tasks with drmaa-python, and reports each as it ends.

Source the cell's settings.sh first: it sets DRMAA_LIBRARY_PATH.
"""

import drmaa

with drmaa.Session() as session:
    job = session.createJobTemplate()
    job.remoteCommand = "/bin/sh"
    job.args = ["-c", "echo $((SGE_TASK_ID * SGE_TASK_ID))"]
    job.outputPath = f":{job.HOME_DIRECTORY}/square.{job.PARAMETRIC_INDEX}"
    job.joinFiles = True
    for _ in session.runBulkJobs(job, 1, 4, 1):
        ended = session.wait(session.JOB_IDS_SESSION_ANY, session.TIMEOUT_WAIT_FOREVER)
        print(f"task {ended.jobId} exited with {ended.exitStatus}")
    session.deleteJobTemplate(job)
