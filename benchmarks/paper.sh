#!/usr/bin/env bash
# The paper's experiment on a local model. Usage: benchmarks/paper.sh POOLS_FOLDER WORK_FOLDER
# Only the pools' questions, answers and paragraphs are used. Stopped and started again, it goes on.
set -euo pipefail
model=${ELGATE_MODEL:-local:HuggingFaceTB/SmolLM2-360M-Instruct}
mkdir -p "$2"
head -n 60 "$1/hotpotqa_gpt4omini.jsonl" >"$2/hotpotqa_questions.jsonl"
head -n 60 "$1/gsm8k_weak.jsonl" >"$2/gsm8k_questions.jsonl"
cd "$2"
elgate run hotpotqa_questions.jsonl -o hotpotqa.jsonl --model "$model" --max-tokens 48 --concurrency 5 \
  --system "Answer with a few words from the passages."
elgate run gsm8k_questions.jsonl -o gsm8k.jsonl --model "$model" --max-tokens 200 --concurrency 48 --derivations 2
for pool in hotpotqa gsm8k; do
  elgate eval $pool.jsonl --judge "$model" --repair "$model" --concurrency 1
done
