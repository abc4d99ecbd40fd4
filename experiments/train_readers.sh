#!/usr/bin/env bash
# Trains both readers and makes them the ones that ship. Flags are passed on to each training stage.
# It needs the extra `teacher`, and the handbooks and manuals that docs/documents.md describes.
# Run it again to go on from where it stopped.
set -euo pipefail
mkdir -p runs

[ -f runs/documents.jsonl ] || python -m experiments.documents.training_file runs/documents.jsonl

qa-models train-squad --preset=careful --extra_file=runs/documents.jsonl \
  --teacher=deepset/roberta-base-squad2 --epochs=2 --run_dir=runs/rereader "$@"
qa-models train-squad --preset=best --init_from=shipped --extra_file=runs/documents.jsonl \
  --teacher=runs/rereader --query_share=0.25 --near_misses=0.04 --run_dir=runs/small "$@"

[ -d runs/small-fitted ] || python -m experiments.fit_scores runs/small runs/small-fitted
python -m experiments.ship runs/small-fitted
[ -d runs/careful-fitted ] || python -m experiments.fit_scores runs/rereader runs/careful-fitted
python -m experiments.ship runs/careful-fitted
