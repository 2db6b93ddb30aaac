#!/usr/bin/env bash
# Start a Galaxy with the bioclust tools and workflows on loopback, until Ctrl-C. Usage: serve.sh [PORT]
set -euo pipefail
cd "$(dirname "$0")"
server/install.sh
exec ../.envs/galaxy/planemo/bin/python server/local_galaxy.py "${1:-8080}"
