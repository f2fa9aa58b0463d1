# shellcheck shell=bash disable=SC2034
# What ./dev needs from the system, by the names that Debian and Ubuntu use, and how it gets it.
# PACKAGE:PROGRAM is satisfied by that program on PATH, wherever it came from.

library_packages=(
    g++:"${CXX:-g++}" cmake:cmake ninja-build:ninja ccache:ccache pkg-config:pkg-config
    libeigen3-dev libtbb-dev libsleef-dev libfmt-dev libcli11-dev nlohmann-json3-dev
    zlib1g-dev libminizip-dev libxbyak-dev ocl-icd-opencl-dev libclblast-dev
)
# An OpenCL driver that runs on the CPU. It brings LLVM with it, so it is installed only on need.
driver_packages=(pocl-opencl-icd)
model_packages=(libpcre2-dev libstb-dev)
# Any MPI will do, so Open MPI is installed only where there is none.
mpi_packages=(libopenmpi-dev:mpicxx openmpi-bin:mpiexec)
test_packages=(catch2 git:git jq:jq "${model_packages[@]}")
test_driver_packages=("${driver_packages[@]}" oclgrind:oclgrind)
emulator_packages=(qemu-user:qemu-x86_64)
benchmark_packages=(libbenchmark-dev libopenblas-dev)
peer_packages=(libxtensor-dev libxsimd-dev)
python_packages=(python3:python3 python3-dev python3-venv)
bundle_packages=(patchelf:patchelf binutils:strip)
packaging_packages=(dpkg-dev:dpkg-shlibdeps file:file)
clang_packages=(clang-22:clang++-22 libclang-rt-22-dev llvm-22:llvm-symbolizer-22)
format_packages=(clang-format-19:clang-format-19)
lint_packages=(clang-22:clang++-22 clang-tidy-22:clang-tidy-22 shellcheck:shellcheck jq:jq)

needed_packages=()

has_apt() {
    command -v apt-get >/dev/null && command -v dpkg-query >/dev/null
}

# Without dpkg there is no telling whether a library is there, so CMake is left to find out.
is_missing() {
    if [[ $1 == *:* ]]; then
        ! command -v "${1#*:}" >/dev/null
    else
        has_apt && [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>&1 |
            grep -cx installed) == 0 ]]
    fi
}

list_needed_packages() {
    echo "dev: this needs a C++20 compiler, CMake 3.22 or later, and what Debian calls:" >&2
    printf '%s\n' "${needed_packages[@]%%:*}" | sort -u | sed 's/^/    /' >&2
}

# Usage: change_packages install|satisfy WHAT...
change_packages() {
    local as_root=()
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "dev: there is no sudo. As root, run: apt-get update && apt-get ${*@Q}" >&2
            exit 1
        fi
        as_root=(sudo)
    fi
    echo "dev: installing${as_root:+, through sudo}: ${*:2}" >&2
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get --quiet --yes)
    # One unreachable source fails the update, though the others may have all that is needed.
    "${apt[@]}" update >&2 || echo "dev: apt-get update failed; trying with the lists at hand" >&2
    if ! "${apt[@]}" "$1" --no-install-recommends "${@:2}" >&2; then
        echo "dev: could not install: ${*:2}" >&2
        exit 1
    fi
}

# Returns once the packages are there, or exits saying what to install.
require_packages() {
    needed_packages=("$@")
    local package missing=()
    for package; do
        if is_missing "$package" && [[ " ${missing[*]} " != *" ${package%%:*} "* ]]; then
            missing+=("${package%%:*}")
        fi
    done
    ((${#missing[@]} > 0)) || return 0

    if has_apt; then
        change_packages install "${missing[@]}"
    elif [[ ${missing[*]} != ccache ]]; then  # The build is only slower without ccache.
        echo "dev: missing: ${missing[*]}" >&2
        list_needed_packages
        exit 1
    fi
}

# Succeeds if the device list $1 names OpenCL, and the machine has no driver for it at all.
lacks_opencl_driver() {
    [[ ${1,,} == *opencl* && -z ${OCL_ICD_VENDORS:-}${OCL_ICD_FILENAMES:-} ]] &&
        ! compgen -G "${OPENCL_VENDOR_PATH:-/etc/OpenCL/vendors}/*.icd" >/dev/null
}

# Puts the files of package $1 under the folder $2, and installs only what it depends on. So a
# driver can be tested without being registered for every program on the machine.
unpack_package() {
    local package=$1 folder=$2 depends
    has_apt || return 0
    if [[ ! -e $folder/depends ]]; then
        echo "dev: unpacking $package into $folder" >&2
        rm -rf "$folder"
        mkdir -p "$folder"
        if ! (cd "$folder" && apt-get --quiet download "$package" >&2); then
            # The lists are stale or missing, and this brings them up to date.
            change_packages satisfy dpkg
            (cd "$folder" && apt-get --quiet download "$package" >&2) || {
                echo "dev: could not download $package" >&2
                exit 1
            }
        fi
        dpkg-deb --extract "$folder"/*.deb "$folder"
        dpkg-deb --field "$folder"/*.deb Depends >"$folder/depends"
    fi
    depends=$(<"$folder/depends")
    local plan
    if ! plan=$(apt-get --simulate satisfy "$depends" 2>&1) || grep -q '^Inst' <<<"$plan"; then
        change_packages satisfy "$depends"
    fi
}
