#!/bin/sh
# Usage: adoption.sh BUILD [PART...]. Tries Kiln as a new user would, outside the checkout.
# With no part named it does all but `arm`, which needs a cross compiler, qemu-user and the arm64
# builds of Kiln's libraries and Check. `install-packages.sh adoption` gets what the others need.
set -eu
root=$PWD build=$(readlink -f "$1")
shift
[ $# -gt 0 ] || set -- numpy mpi deb bundle dist clone
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset MAKEFLAGS
export KILN_CACHE_DIR="$scratch/cache"

make_here() { make -s -C "$root" BUILD="$build" "$@"; }

# A prefix, and the folder of its libraries.
use_installed() {
    "$1/bin/kiln" bench Sum_2D_f32 Erode_u8_3x3 --quick | grep '2 checked'
    cc "$root/examples/energy.c" -I"$1/include" -L"$2" -Wl,-rpath,"$2" -lkiln -o energy
    ./energy | grep '14 77'
}

build_and_use() {
    make -s -j"$(nproc)" WERROR=1 PREFIX="$PWD/usr" "$@" install
    use_installed "$PWD/usr" "$PWD/usr/lib"
}

try_numpy() { /usr/bin/python3 "$root/tests/dlpack_numpy.py" "$build/lib/libkiln.so"; }

try_mpi() {
    mpicc -Wall -Wextra -Werror "$root/examples/mpi/distributed.c" -I"$root/include" -L"$build/lib" -Wl,-rpath,"$build/lib" -lkiln -o distributed
    mpirun -n 1 ./distributed
    mpirun -n 3 ./distributed
    export POCL_DEVICES="pthread pthread" KILN_TEST_VENDOR=amd
    mpirun -n 2 ./distributed | tee first
    grep -q 'rank 1 uses opencl:1' first
    mpirun -n 2 ./distributed | grep 'matches and the convolution matches. Rank 0 built 0 programs'
}

try_deb() {
    make_here deb
    dpkg-deb -x "$build"/kiln_*.deb .
    use_installed "$PWD/usr" "$(echo "$PWD"/usr/lib/*-linux-*)"
}

# PoCL stands in for NVIDIA's library, under its name and with no .icd file.
try_bundle() {
    make_here bundle
    tar -xzf "$build"/kiln-bundle-*.tar.gz --strip-components=1
    mkdir driver
    ln -s "$(find /usr/lib -name 'libpocl.so.?' | sed q)" driver/libnvidia-opencl.so.1
    OCL_ICD_VENDORS='' LD_LIBRARY_PATH=$PWD/driver LD_DEBUG=files ./kiln devices 2>&1 | grep -m 1 "$PWD/driver/libnvidia-opencl"
    BUDGET=60 ./collect.sh
    grep -q ',timed,opencl' kiln-results/bench.csv
    test -s kiln-results/report.html
}

try_dist() {
    make_here dist
    tar -xzf "$build"/kiln-[0-9]*.tar.gz --strip-components=1
    build_and_use
}

try_clone() {
    git clone -q "file://$root" .
    build_and_use CC=clang-15
}

try_arm() {
    PKG_CONFIG_LIBDIR=/usr/lib/aarch64-linux-gnu/pkgconfig:/usr/share/pkgconfig make -s -C "$root" -j"$(nproc)" WERROR=1 BUILD="$build/arm" \
        CC=aarch64-linux-gnu-gcc OBJCOPY=aarch64-linux-gnu-objcopy all "$build/arm/bin/kiln-tests"
    export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
    CK_INCLUDE_TAGS=cpu qemu-aarch64 "$build/arm/bin/kiln-tests" >log || { grep -v '^note' log && false; }
    tail -n 1 log
    qemu-aarch64 "$build/arm/bin/kiln" check --on cpu
}

for part in "$@"; do
    echo "== $part"
    mkdir "$scratch/$part"
    (
        cd "$scratch/$part"
        "try_$part"
    )
done
