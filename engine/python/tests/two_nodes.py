"""Runs a command on a new cluster of two nodes, and stops one of them while that is at work."""

import os
import subprocess
import sys
import time

import ray
from ray.cluster_utils import Cluster

import psutil  # isort: skip  # Ray brings it.

room = {"num_cpus": 1, "memory": 2 << 30, "object_store_memory": 100 << 20}
cluster = Cluster(initialize_head=True, head_node_args={"include_dashboard": False, **room})
second = cluster.add_node(**room)
cluster.wait_for_nodes()
raylet = psutil.Process(second.all_processes["raylet"][0].process.pid)


def is_at_work():
    try:
        return any("MapBatches" in " ".join(it.cmdline()) for it in raylet.children(recursive=True))
    except psutil.NoSuchProcess:
        return False


job = subprocess.Popen(sys.argv[1:], env={**os.environ, "RAY_ADDRESS": cluster.address})
while not is_at_work():
    assert job.poll() is None, "the second node was given no work"
    time.sleep(0.02)
cluster.remove_node(second, allow_graceful=False)
status = job.wait()
ray.init(cluster.address)
print("nodes alive:", sorted(node["Alive"] for node in ray.nodes()))
ray.shutdown()
sys.exit(status)
