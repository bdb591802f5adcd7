#!/usr/bin/env bash
# Installs the programs of environment.yml in the given folder, and Chromium on
# the system. It is quick when there is nothing to do.
set -euo pipefail

prefix=${1:?usage: install.sh FOLDER}
environment=$(dirname "$0")/environment.yml

has() { command -v "$1" >/dev/null; }

if ! cmp -s "$environment" "$prefix/environment.yml"; then
	if ! has micromamba; then
		echo "make tools needs micromamba: https://mamba.readthedocs.io" >&2
		exit 1
	fi
	micromamba create --yes --quiet --prefix "$prefix" --file "$environment"
	cp "$environment" "$prefix/environment.yml"
fi

if has chromium; then
	exit
elif ! has apt-get; then
	echo "The browser tests need chromium on PATH: install it with your package manager." >&2
elif ((EUID == 0)); then
	apt-get update -qq
	DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium >/dev/null
else
	echo "The browser tests need Chromium: sudo apt-get install chromium" >&2
fi
