#!/usr/bin/env bash
# Lint the tools and workflows, and test them on a new Galaxy. Arguments go to pytest: check.sh -k fuse
set -euo pipefail
cd "$(dirname "$0")"
server/install.sh
exec ../.envs/galaxy/planemo/bin/pytest -c /dev/null --rootdir server -p no:cacheprovider -v --durations 0 server "$@"
