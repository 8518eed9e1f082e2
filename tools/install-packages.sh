#!/bin/sh
# Usage: install-packages.sh [test] [lint] [peers] [runtimes] [portability] [adoption]
# Installs the missing Debian or Ubuntu packages for building Kiln, and for each named purpose.
set -eu

packages="gcc make libc6-dev pkg-config ocl-icd-opencl-dev libclblast-dev libopenblas-openmp-dev
    liblapacke-dev libclfft-dev libvkfft-dev libsleef-dev libxxhash-dev libjansson-dev libpng-dev
    libexpat1-dev libcsv-dev libdlpack-dev"
for purpose in "$@"; do
    case $purpose in
    test) packages="$packages check pocl-opencl-icd g++ locales libxml2-utils cmake python3" ;;
    lint) packages="$packages clang-format-14 clang-tidy-14 libomp-14-dev shellcheck python3-venv" ;;
    portability) packages="$packages mesa-opencl-icd oclgrind clang-15 libclc-15 rocm-device-libs intel-opencl-icd" ;;
    runtimes) packages="$packages mesa-opencl-icd oclgrind dpkg-dev" ;;
    adoption) packages="$packages git dpkg-dev clang-15 libomp-15-dev mpich libmpich-dev python3-numpy" ;;
    peers) packages="$packages python3-venv" ;;
    *)
        echo "install-packages.sh: unknown purpose $purpose" >&2
        exit 2
        ;;
    esac
done

if ! command -v dpkg-query >/dev/null; then
    # shellcheck disable=SC2086 # to put the list on one line
    echo "This is not Debian or Ubuntu. Kiln needs your system's equivalents of:" $packages >&2
    exit 0
fi

missing=
for package in $packages; do
    dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing:$missing"
as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
$as_root apt-get update -qq
# shellcheck disable=SC2086 # a list of words
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
