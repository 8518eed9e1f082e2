#!/bin/sh
# Usage: make-deb.sh BUILD VERSION. Packs what `make deb` has staged in BUILD/deb/debian/kiln.
set -eu
version=$2 architecture=$(dpkg --print-architecture)
install -D -m 644 LICENSE "$1/deb/debian/kiln/usr/share/doc/kiln/copyright"
cp -r README.md CHANGELOG.md docs examples "$1/deb/debian/kiln/usr/share/doc/kiln"
cd "$1/deb"
gzip -9n debian/kiln/usr/share/man/man1/kiln.1
strip --strip-unneeded debian/kiln/usr/bin/kiln debian/kiln/usr/lib/*/libkiln.so."$version"

printf 'Source: kiln\n\nPackage: kiln\nArchitecture: any\n' >debian/control
mkdir debian/kiln/DEBIAN
depends=$(dpkg-shlibdeps --warnings=0 -O debian/kiln/usr/bin/kiln debian/kiln/usr/lib/*/libkiln.so."$version")
echo "activate-noawait ldconfig" >debian/kiln/DEBIAN/triggers
cat >debian/kiln/DEBIAN/control <<END
Package: kiln
Version: $version
Architecture: $architecture
Maintainer: The Kiln project
Section: libdevel
Priority: optional
Depends: ${depends#shlibs:Depends=}
Suggests: opencl-icd, opencl-c-headers, libdlpack-dev
Description: N-dimensional arrays for C, on OpenCL devices and the CPU
 The library, its headers and the kiln command.
END
dpkg-deb --root-owner-group --build debian/kiln "../kiln_${version}_$architecture.deb"
