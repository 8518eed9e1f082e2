#!/bin/sh
# Usage: make-bundle.sh BUILD VERSION. Writes BUILD/kiln-bundle-VERSION.tar.gz.
set -eu
name=kiln-bundle-$2 limit=40000000
folder=$1/$name
rm -rf "$folder"
mkdir -p "$folder/lib/runtime" "$folder/licences"
install -s "$1/bin/kiln" "$folder/lib/kiln"
cp packaging/bundle/kiln packaging/bundle/*.sh packaging/bundle/*.py bench/peers/core/expressions.py \
    bench/peers/series/formulas.py bench/peers/segmented/cub_sort.cu bench/peers/segmented/key_types.h "$folder"
cp LICENSE "$folder/licences/kiln"

# Drivers need the machine's own C and C++ runtimes, so ours are kept apart, for older machines.
for library in $(ldd "$1/bin/kiln" | grep -o '/[^ ]*'); do
    case ${library##*/} in
    ld-linux* | libc.so* | libm.so* | libstdc++* | libgcc_s* | libdl* | libpthread* | librt*) cp -L "$library" "$folder/lib/runtime" ;;
    *) cp -L "$library" "$folder/lib" ;;
    esac
    real=$(readlink -f "$library")
    package=$(dpkg -S "$real" "${real#/usr}" 2>/dev/null | sed 's/:.*//; q')
    [ -z "$package" ] || cp "/usr/share/doc/$package/copyright" "$folder/licences/$package"
done
# A driver may still ask for these, which are now parts of the C library.
for stub in libdl.so.2 libpthread.so.0 librt.so.1; do
    cp -L "$(dirname "$(ldd "$1/bin/kiln" | grep -o '/[^ ]*/libc\.so[^ ]*')")/$stub" "$folder/lib/runtime"
done

tar -C "$1" --owner=0 --group=0 -czf "$folder.tar.gz" "$name"
bytes=$(wc -c <"$folder.tar.gz")
echo "$folder.tar.gz: $bytes bytes"
[ "$bytes" -lt $limit ] || { echo "That is over the limit of $limit." >&2 && exit 1; }
