#!/bin/bash
# Runs a campaign on one Slurm node, and requeues itself until the budget or the stop rule is met.
#
#   sbatch configs/requeue.sbatch CAMPAIGN_FOLDER --config configs/ludii-paper.yaml
#
# Submit it from a shell in which rcp-run is on the PATH. Flags given to sbatch override these:
#SBATCH --job-name=rcp-run
#SBATCH --cpus-per-task=16
#SBATCH --mem-per-cpu=3G
#SBATCH --time=12:00:00
#SBATCH --requeue
#SBATCH --open-mode=append

set -u
campaign=${1:?give the campaign folder, then the options of rcp-run}
shift

field() { rcp-run status "$campaign" --json 2>/dev/null | sed -n "s/^  \"$1\": \(.*\),$/\1/p"; }

# End half a minute before Slurm would end us. A job without a time limit has no end to read.
limit=()
if end=$(date -d "$(squeue --noheader --job "$SLURM_JOB_ID" --format %e)" +%s 2>/dev/null); then
    limit=(--time $((end - $(date +%s) - 30)))
fi

before=$(field matches)
rcp-run --campaign "$campaign" "${limit[@]}" "$@" &
runner=$!
terminated=
trap 'kill -USR1 $runner' USR1
trap 'terminated=yes; kill -TERM $runner' TERM
while kill -0 $runner 2>/dev/null; do wait $runner; done # A signal ends a wait early.
wait $runner
status=$?

# SIGTERM means scancel, which must stay cancelled, or pre-emption, which Slurm requeues itself.
if [[ $terminated || ($status != 0 && $status != 75) || $(field finished) == true ]]; then
    exit $status
fi
if [[ $status == 0 && $(field matches) == "${before:-0}" ]]; then
    echo "No match finished in this job, so it is not requeued. Ask for more time." >&2
    exit 1
fi
scontrol requeue "$SLURM_JOB_ID"
