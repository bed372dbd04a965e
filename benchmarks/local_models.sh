#!/usr/bin/env bash
# The local models, on fixed samples of the pools. Usage: benchmarks/local_models.sh POOLS_FOLDER WORK_FOLDER
set -euo pipefail
pools=$(realpath "$1")
mkdir -p "$2" && cd "$2"
for pool in hotpotqa_gpt4omini hotpotqa_llama8b 2wiki_llama8b; do head -n 100 "$pools/$pool.jsonl"; done >qa.jsonl
head -n 15 "$pools/ragtruth_data2txt.jsonl" >data2txt.jsonl
head -n 25 "$pools/gsm8k_weak.jsonl" >gsm8k.jsonl
head -n 8 "$pools/ragtruth_qa.jsonl" >ragtruth.jsonl

run() { echo "== $*" && elgate eval --shuffles 0 "$@"; }
run qa.jsonl
run qa.jsonl --certifier reader --repair reader
run qa.jsonl --certifier entailment
run "$pools/ragtruth_qa.jsonl" --certifier entailment
run qa.jsonl --judge cross-encoder
run ragtruth.jsonl --channels --judge cross-encoder
run gsm8k.jsonl --channels
run data2txt.jsonl
run data2txt.jsonl --certifier entailment
