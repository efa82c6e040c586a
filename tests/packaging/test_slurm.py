"""The example on a real one-node Slurm, which this test starts on loopback and stops again."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from helpers import run, snapshot, wait_for

# srun inside a job reads only this path.
CONFIG = Path("/etc/slurm/slurm.conf")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        os.geteuid() != 0 or CONFIG.exists(), reason="needs root, and a machine with no Slurm set up"
    ),
]
SETTINGS = """\
ClusterName=fitsheet
SlurmctldHost={host}(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
JobCompType=jobcomp/filetxt
JobCompLoc={folder}/jobs.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
MpiDefault=none
ReturnToService=2
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000
PartitionName=main Nodes=ALL Default=YES State=UP
"""


@pytest.fixture
def finished_jobs():
    """Start Slurm, and give the path of its log of finished jobs."""
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o755)
        (folder / "munge.key").write_bytes(os.urandom(64))
        (folder / "munge.key").chmod(0o600)
        CONFIG.write_text(SETTINGS.format(host=socket.gethostname().partition(".")[0], folder=folder))
        cleanup.callback(CONFIG.unlink)

        def serve(*command):
            daemon = cleanup.enter_context(
                subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            )
            cleanup.callback(daemon.terminate)

        files = (
            f"--{kind}={folder}/munge.{kind.partition('-')[0]}"
            for kind in ("socket", "key-file", "pid-file", "seed-file")
        )
        serve("/usr/sbin/munged", "--foreground", "--force", *files)
        wait_for((folder / "munge.socket").exists)
        serve("/usr/sbin/slurmctld", "-D")
        serve("/usr/sbin/slurmd", "-D")
        wait_for(lambda: "idle" in subprocess.run(["sinfo"], capture_output=True, text=True).stdout)
        yield folder / "jobs.log"


def test_a_cluster_build_has_the_same_bytes(finished_jobs, source, install, example, tmp_path):
    fitsheet = install(tmp_path / "env", f"{source}[slurm]", lock="slurm")
    project = shutil.copytree(
        example, tmp_path / "course", ignore=shutil.ignore_patterns("results", "reports")
    )
    on_slurm = ("--profile", "profiles/slurm", "--slurm-no-account")
    run("timeout", "1500", fitsheet, "build", project, "--", *on_slurm)
    assert snapshot(project / "reports") == snapshot(example / "reports")
    # 4 data sets with their models, 3 distributions of errors, all draws in one job, and 6 of feedback.
    assert finished_jobs.read_text().count("JobState=COMPLETED") == 14
