# shellcheck shell=bash
# What the launch scripts share: packages, the build and Open MPI's settings. Source it.

project=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_folder=$project/build

# Open MPI refuses root without these, and containers often have no other user.
if ((EUID == 0)); then
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
fi

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

# nproc would take OMP_NUM_THREADS for the number of CPUs.
count_cpus() { env -u OMP_NUM_THREADS nproc; }

# install_missing PACKAGE...
install_missing() {
  if ! command -v dpkg-query >/dev/null; then
    say "this is not Debian or Ubuntu, so no packages are installed; docs/building.md lists the libraries"
    return
  fi
  local package missing=()
  for package in "$@"; do
    dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null | grep -x installed >/dev/null ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    if ! sudo -n true 2>/dev/null && ! { [[ -t 0 ]] && say "missing: ${missing[*]}" && sudo -v 2>/dev/null; }; then
      say "packages are missing, and this user may not install them. Have this run as root:"
      printf '    apt-get update && apt-get install %s\n' "${missing[*]}" >&2
      exit 1
    fi
  fi
  say "installing ${missing[*]}"
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# build PRESET TARGET [CMAKE OPTION...]: installs what that needs first. Standard output is left to the program.
build() {
  local preset=$1 target=$2
  shift 2
  local packages=(g++ make cmake pkg-config libopenmpi-dev openmpi-bin libpnetcdf-dev libnetcdf-dev libpapi-dev
    libhwloc-dev libhwy-dev libmetis-dev libcli11-dev nlohmann-json3-dev libfmt-dev libtomlplusplus-dev
    libxxhash-dev)
  [[ $preset != test ]] || packages+=(catch2 gfortran valgrind)
  install_missing "${packages[@]}"
  cmake -S "$project" -B "$build_folder" --preset "$preset" --log-level=WARNING \
    ${TORUSBENCH_CUDA:+"-DTORUSBENCH_CUDA=$TORUSBENCH_CUDA"} "$@" >/dev/null
  cmake --build "$build_folder" --target "$target" --parallel "$(count_cpus)" >&2
}

# run_tests [CTEST OPTIONS]
run_tests() { ctest --test-dir "$build_folder" --output-on-failure --no-tests=error --parallel "$(count_cpus)" "$@"; }

python_environment=$project/build/python

# set_up_python [EXTRA]: a virtual environment that runs analysis/ from the checkout, with that extra's packages.
set_up_python() {
  local wanted stamp=$python_environment/installed${1:-}
  wanted=$(echo "$project" | cat - "$project/analysis/pyproject.toml" | cksum)
  [[ ! -x $python_environment/bin/python || $(cat "$stamp" 2>/dev/null) != "$wanted" ]] || return 0
  python3 -c 'import ensurepip' 2>/dev/null || install_missing python3 python3-venv
  say "installing bench-report and its packages into $python_environment"
  [[ -x $python_environment/bin/python && $(cat "$python_environment/installed" 2>/dev/null) == "$wanted" ]] ||
    python3 -m venv --clear "$python_environment"
  (cd "$project" && "$python_environment/bin/pip" install --quiet --disable-pip-version-check --editable "./analysis${1:+[$1]}") >&2
  echo "$wanted" | tee "$python_environment/installed" >"$stamp"
}
