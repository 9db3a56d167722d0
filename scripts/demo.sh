#!/usr/bin/env bash
# Runs the demo profile in the lab with live progress, and leaves its result in a new folder, to which results/latest links.
# Usage: demo.sh [ARGO SUBMIT FLAG...]
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname "$0")/lib/common.sh"
export KUBECONFIG=$cache/lab/kubeconfig
cd "$root"

submit=(argo submit --from workflowtemplate/benchmark --parameter-file workflows/profiles/demo.yaml "$@")
say "${submit[*]}"
workflow=$("${submit[@]}" --output name)
argo logs --follow --no-color "$workflow" | sed -u "s/^$workflow-\([a-z]*\)-[0-9]*: /\1\t/"

succeeded=true
argo wait "$workflow" >/dev/null || succeeded=false
folder=$(date +%Y%m%d-%H%M%S)-$workflow
if bin/kneepoint runs get "$workflow" --out "results/$folder" >/dev/null; then
  if [[ -e results/latest && ! -L results/latest ]]; then
    mv --no-target-directory results/latest "results/before-$folder"
    say "what results/latest held is now in results/before-$folder"
  fi
  ln --symbolic --force --no-dereference "$folder" results/latest
else
  succeeded=false
fi
$succeeded || die "the run failed: 'argo get $workflow' shows where"
echo
kubectl get workflow "$workflow" --output 'jsonpath={.status.outputs.parameters[?(@.name=="summary")].value}{"\n"}'
say "the result is in results/$folder; 'make lab-down' stops the lab"
echo "Report: $root/results/latest/report.html"
