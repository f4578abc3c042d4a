import re
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from dask_jobqueue import SLURMCluster
from distributed import Client, LocalCluster

import morula
from morula.pipeline.workers import start_workers
from tests.movies import command, tables


def test_jobs_start_only_as_their_results_are_taken():
    started = []
    with start_workers() as workers:
        for taken, future in enumerate(workers.run(lambda n=n: started.append(n) or n for n in range(50))):
            assert future.result() == taken
            assert len(started) <= taken + workers.width() + 1


def test_local_workers_give_the_same_tables(finished_once, tmp_path):
    done = command("run", finished_once / "images", "-o", tmp_path, "--interval", 15, "--workers", 2)
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
    assert tables(tmp_path) == tables(finished_once / "out")


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_cluster_gives_the_same_tables_when_a_worker_is_killed_mid_frame(finished_once, tmp_path):
    with ExitStack() as stack:
        cluster = stack.enter_context(LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0"))
        client = stack.enter_context(Client(cluster))
        processes = {}
        for name in ("doomed", "survivor"):
            options = ["--name", name, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
            worker = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, *options]
            processes[name] = stack.enter_context(subprocess.Popen(worker, stderr=subprocess.DEVNULL))
            stack.callback(processes[name].kill)
        client.wait_for_workers(2, timeout=120)
        (doomed,) = (worker for worker in cluster.scheduler.workers.values() if worker.name == "doomed")
        killed_at_work, over = threading.Event(), threading.Event()

        def kill_when_busy():
            while not over.wait(0.005):
                if doomed.processing:
                    time.sleep(0.1)
                    processes["doomed"].kill()
                    killed_at_work.set()
                    return

        threading.Thread(target=kill_when_busy).start()
        stack.callback(over.set)
        morula.run(finished_once / "images", tmp_path, interval=15, scheduler=cluster.scheduler_address)
    assert killed_at_work.is_set()
    assert tables(tmp_path) == tables(finished_once / "out")


def test_the_manuals_slurm_recipe_makes_a_job_script_with_keys(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (Path(__file__).resolve().parents[2] / "docs" / "clusters.md").read_text()
    recipe = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    scripts = []
    monkeypatch.setattr(SLURMCluster, "scale", lambda self, jobs: None)
    monkeypatch.setattr(morula, "run_many", lambda *_, scheduler: scripts.append(scheduler.job_script()))
    exec(recipe.replace("scheduler_options={", 'scheduler_options={"host": "127.0.0.1", '))
    (script,) = scripts
    assert "--cpus-per-task=4" in script
    assert "--tls-key" in script
