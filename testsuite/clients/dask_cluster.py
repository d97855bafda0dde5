import os

from dask_jobqueue import SGECluster
from distributed import Client

if __name__ == "__main__":
    with SGECluster(cores=1, memory="1GB", queue="all.q", resource_spec="mem_free=100M", walltime="00:10:00",
                    log_directory="logs", scheduler_options={"host": "master", "dashboard_address": None}) as cluster, \
            Client(cluster) as client:
        cluster.scale(jobs=2)
        client.wait_for_workers(2)
        print("workers run as jobs", *sorted(client.run(lambda: os.environ["JOB_ID"]).values()))
        print("sum of squares:", client.submit(sum, client.map(lambda n: n * n, range(10))).result())
        print("a task that fails:", type(client.submit(lambda: 1 / 0).exception()).__name__)
