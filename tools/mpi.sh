# shellcheck shell=bash

# Makes jobs use shared memory and loopback alone, and lets them run as root, as in a container, and
# with more ranks than cores. The variables are Open MPI's, and then MPICH's.
keep_mpi_on_this_machine() {
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_plm_rsh_agent=false
    export OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl_tcp_if_include=lo
    export HYDRA_LAUNCHER=fork HYDRA_IFACE=lo UCX_TLS=self,sm
    # The launcher maps the machine with hwloc, which would load the GPU drivers.
    export HWLOC_COMPONENTS=-opencl,-cuda,-nvml,-rsmi,-levelzero,-gl
}
