#!/bin/sh
# Sends a headline, and prints the first scored one: sh examples/with_kcat.sh HOST:PORT [PREFIX]
set -eu
prefix=${2:-newsvane.}

echo '{"title": "Belvix cuts 900 jobs after heavy losses"}' | kcat -b "$1" -P -t "${prefix}headlines"
kcat -b "$1" -C -t "${prefix}scored.headlines" -o beginning -c 1 -q
