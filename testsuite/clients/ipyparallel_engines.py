import ipyparallel


def task_and_queue():
    import os
    return os.environ["SGE_TASK_ID"], os.environ["QUEUE"]


cluster = ipyparallel.Cluster(n=2, controller_launcher_class="SGE", engine_launcher_class="SGE", controller_ip="*",
                              engine_timeout=120)
cluster.config.SGELauncher.queue = "all.q"
with cluster as client:
    print("engines:", sorted(client[:].apply_sync(task_and_queue)))
    print("squares:", client.load_balanced_view().map_sync(lambda n: n * n, range(5)))
    try:
        client[0].apply_sync(lambda: 1 / 0)
    except ipyparallel.RemoteError as error:
        print("a task that fails:", error.ename)
