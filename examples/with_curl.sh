#!/bin/sh
# Scores a text, sends a headline and lists the alerts: sh examples/with_curl.sh http://127.0.0.1:8000
set -eu
api="$1/api/v1"
call() { curl --silent --show-error --fail-with-body --write-out '\n' "$@"; }

call --json '{"title": "Belvix cuts 900 jobs after heavy losses"}' "$api/score"
call --json '{"title": "Belvix cuts 900 jobs after heavy losses"}' "$api/headlines"
call "$api/alerts?limit=5"
