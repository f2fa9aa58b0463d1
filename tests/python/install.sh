#!/usr/bin/env bash
# Usage: install.sh PYTHON COMPILER WARNINGS_AS_ERRORS shared|isolated [opencl]
#
# Installs with pip from a checkout, a git URL and a wheel. `shared` builds with PYTHON's own tools,
# and `isolated` lets pip fetch them, as it does for users.
# shellcheck source=tests/support/checks.sh
source "$(dirname "$0")/../support/checks.sh"
# shellcheck source=tests/support/opencl.sh
source "$(dirname "$0")/../support/opencl.sh"
python=$1 plugin=${5:-}
forget_keel_settings
unset PYTHONPATH "${!GIT_@}"
pip=("$python" -m pip --disable-pip-version-check --no-cache-dir)
if [[ $4 == shared ]]; then export PIP_NO_BUILD_ISOLATION=0; fi  # pip reads 0 as "no isolation".

# With the flags and the relative paths of ./dev's build, ccache has most of these already.
export CXX=$2 CMAKE_ARGS="-DKEEL_USE_CCACHE=ON -DKEEL_WARNINGS_AS_ERRORS=$3"
export TMPDIR=$scratch CCACHE_BASEDIR=$scratch CCACHE_NOHASHDIR=1 SKBUILD_BUILD_DIR=build/wheel

# A repository of its own, so that what is tested is the working tree, committed or not.
checkout=$scratch/checkout
mkdir "$checkout"
cp -r "$source_folder"/{.gitignore,CMakeLists.txt,README.md,pyproject.toml} \
    "$source_folder"/{backends,cmake,kernels,python,runtime} "$checkout"
git=(env GIT_CONFIG_GLOBAL=/dev/null git -C "$checkout" -c user.name=test -c user.email=)
"${git[@]}" init --quiet --initial-branch=main
"${git[@]}" add .
"${git[@]}" commit --quiet --message=Keel
cd "$scratch"

# Installs $2 into the new environment $1, which has no other package.
install_into() {
    expect_exit 0 "$python" -m venv --without-pip "$scratch/$1"
    if [[ $2 == *.whl ]]; then
        expect_exit 0 "${pip[@]}" --python "$scratch/$1/bin/python" install "$2"
    else
        expect_exit 0 "${pip[@]}" install --ignore-installed --prefix "$scratch/$1" "$2"
    fi
}

expect_working_package() {
    local program='import sys, keel
with keel.Session(device=sys.argv[1], strict=True):
    x = keel.arange(6.0).reshape(2, 3)
    print(keel.__file__.startswith(sys.prefix), (x @ x.T).tolist())'
    hide_gpus
    expect_exit 0 "$scratch/$1/bin/python" -c "$program" cpu
    expect_out '^True \[\[5.0, 14.0\], \[14.0, 50.0\]\]$'
    expect_no_err
    expect_exit 0 "$scratch/$1/bin/python" -m keel devices --json
    expect_cpu_level "$(best_level)"
    [[ -n $plugin ]] || return 0
    use_oclgrind
    expect_exit 0 "$scratch/$1/bin/python" -c "$program" opencl
    expect_out '^True \[\[5.0, 14.0\], \[14.0, 50.0\]\]$'
    expect_no_err
}

install_into from_checkout "$checkout"
expect_exit 0 "${pip[@]}" wheel --wheel-dir wheels "$checkout"
install_into from_wheel wheels/keel_array-*.whl
install_into from_git "git+file://$checkout"
# Nothing may lean on the tree that it was built in.
rm -rf "$checkout"

for origin in checkout wheel git; do
    behaviour "installed from a $origin, the package works, with its modules, plugins and probe"
    expect_working_package "from_$origin"
done

behaviour "the package brings the keel program, and its types"
expect_exit 0 from_wheel/bin/keel check --device cpu
expect_exit 0 ls from_wheel/lib/python*/site-packages/keel/{py.typed,_core.pyi}
