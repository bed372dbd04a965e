#!/usr/bin/env bash
# The local models, on fixed samples of the pools. Usage: benchmarks/local_models.sh POOLS_FOLDER WORK_FOLDER
set -euo pipefail
pools=$(realpath "$1")
mkdir -p "$2" && cd "$2"
for pool in hotpotqa_gpt4omini hotpotqa_llama8b 2wiki_llama8b; do head -n 100 "$pools/$pool.jsonl"; done >qa.jsonl
head -n 200 "$pools/gsm8k_weak.jsonl" >gsm8k.jsonl

run() { echo "== $*" && elgate eval --shuffles 0 "$@"; }
run qa.jsonl
run qa.jsonl --certifier reader --repair reader
run qa.jsonl --certifier entailment
run qa.jsonl --judge cross-encoder
run "$pools/ragtruth_qa.jsonl" --certifier entailment
run gsm8k.jsonl --channels
run "$pools/ragtruth_qa.jsonl" --channels --judge cross-encoder
run "$pools/ragtruth_data2txt.jsonl" --certifier entailment
