#!/bin/sh
# Create, or bring up to date, an environment with R, Python and this checkout of bioclust.
set -eu

if [ $# -ne 1 ]; then
    echo "Usage: $0 PREFIX" >&2
    exit 2
fi
if ! command -v micromamba >/dev/null; then
    echo "micromamba is not on the PATH. Install it from https://mamba.readthedocs.io and run this again." >&2
    exit 1
fi

here=$(cd "$(dirname "$0")" && pwd)
case $1 in
/*) prefix=$1 ;;
*) prefix=$PWD/$1 ;;
esac

# An editable install follows the source, so only the dependencies and the two locations can go stale.
stamp=$prefix/.bioclust-stamp
wanted=$({ cat "$here/environment.yml" "$here/../pyproject.toml"; echo "$here" "$prefix"; } | cksum)
if [ "$(cat "$stamp" 2>/dev/null)" != "$wanted" ]; then
    if [ -d "$prefix/conda-meta" ]; then action=install; else action=create; fi
    micromamba "$action" --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
        --file "$here/environment.yml"
    "$prefix/bin/python" -m pip install --quiet --editable "$here/..[r,test]"
    echo "$wanted" >"$stamp"
fi
echo "Ready. Put $prefix/bin first on the PATH to use its R and Python." >&2
