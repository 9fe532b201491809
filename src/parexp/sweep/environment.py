"""The variables that a launcher or sbatch gets from this process, which may be part of a job."""

import os
import re
import shutil
import sys
from pathlib import Path

# Each launcher gives its processes their rank in one of these. Slurm's own is SLURM_PROCID, but a
# batch script has that too, so SLURM_STEP_ID marks what srun started.
_RANK_VARIABLES = (
    "OMPI_COMM_WORLD_RANK",  # Open MPI
    "PMIX_RANK",  # PMIx, as under srun --mpi=pmix
    "PMI_RANK",  # MPICH, Intel MPI and srun --mpi=pmi2
    "PMI_ID",  # the same, when they talk through a port
    "PALS_RANKID",  # HPE's PALS
    "ALPS_APP_PE",  # Cray's ALPS
    "SLURM_STEP_ID",
)

# What launchers set to describe a running MPI job. A child that inherited it would try to join that
# job. The rest, such as OPAL_PREFIX and OMPI_MCA_pml, says how the site's MPI is to work.
_OF_A_LAUNCH = re.compile(
    r"""OMPI_(COMM_WORLD_|WORLD_|UNIVERSE_|APP_CTX_|NUM_APP_|FIRST_RANKS|COMMAND|ARGV|FILE_LOCATION)
    | OMPI_MCA_(ess|pmix$|initial_wdir|num_procs|cpu_type|mpi_oversubscribe|shmem_RUNTIME_QUERY)
    | OMPI_MCA_orte_(ess_|launch$|\w+_uri|app_num|num_|bound_at_|precondition_|\w+_session_dir)
    | (PMIX|PRTE|ORTE)_(?!MCA_|\w*PREFIX)
    | PMI_(RANK|SIZE|ID|FD|PORT|JOBID|SPAWNED|LOCAL_|UNIVERSE_|CONTROL_|SHARED_SECRET)
    | (PALS|ALPS)_(RANKID|LOCAL_|NODEID|APID|APINFO|SPOOL_|APP_)
    | HYDRA_(BSTRAP_|LAUNCH_TYPE) | I_MPI_(INFO_|PIN_INFO|PIN_MAPPING|HYDRA_UUID)
    | HYDI_ | MPI_LOCAL | SLURM_STEP""",
    re.VERBOSE,
)

# Slurm describes a job in variables that srun and mpirun then take as options. These others are
# settings of the site or the user.
_SLURM_SETTING = re.compile(
    r"SLURM_(CONF|JWT|CLUSTERS$|ACCOUNT|PARTITION|QOS|MPI_TYPE|PMIX_(?!MAPPING|SRUN|ABORT)|TIME_FORMAT)"
)


def child_environment() -> dict[str, str]:
    """The environment in which mpirun can start, even if this process is a rank of an MPI job.

    Pass it explicitly: MPI_Init sets variables that `os.environ` does not see, and a child that
    inherited them would exit in silence.
    """
    environment = dict(os.environ)
    if any(name in environment for name in _RANK_VARIABLES):
        environment = {k: v for k, v in environment.items() if not _OF_A_LAUNCH.match(k)}
    # The MPI of PyPI puts its programs beside Python's, where no PATH need lead.
    beside = Path(sys.executable).parent
    if not shutil.which("mpirun") and (beside / "mpirun").exists():
        environment["PATH"] = f"{environment.get('PATH', os.defpath)}{os.pathsep}{beside}"
    if os.geteuid() == 0:
        environment |= {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    return environment


def outside_slurm_job() -> dict[str, str]:
    """As `child_environment`, without what describes the Slurm job that this process is in."""
    environment = child_environment()
    if not {"SLURM_JOB_ID", "SLURM_JOBID"} & environment.keys():
        return environment
    return {
        name: value
        for name, value in environment.items()
        if not name.startswith(("SLURM_", "SLURMD_", "SRUN_")) or _SLURM_SETTING.match(name)
    }


def for_this_machine() -> dict[str, str]:
    """For a local launch. In a job of one node, mpirun may use its cores and not only its tasks."""
    if os.environ.get("SLURM_JOB_NUM_NODES") != "1":
        return child_environment()
    recorded = {"SLURM_JOB_ID", "SLURMD_NODENAME"} & os.environ.keys()
    return outside_slurm_job() | {name: os.environ[name] for name in recorded}
