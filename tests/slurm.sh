#!/usr/bin/env bash
# Starts a one-node Slurm on loopback, runs the simulated cohorts on it and locally, compares
# the results byte for byte, and stops Slurm again. Skips with a reason where it cannot run.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
skip() { echo "Skipped: $1"; exit 0; }

if [ -z "${INSIDE_NAMESPACE:-}" ]; then
    for program in slurmctld slurmd sbatch munged unshare ip; do
        command -v "$program" >/dev/null || skip "$program is missing (Debian: slurmctld slurmd slurm-client munge iproute2)."
    done
    [ "$(id -u)" = 0 ] || skip "Slurm's daemons need root."
    [ -d /etc/slurm ] || skip "there is no /etc/slurm."
    isolate=(unshare --net --mount --pid --fork --kill-child --mount-proc)
    "${isolate[@]}" true 2>/dev/null || skip "this machine allows no private namespaces."
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    "$root/run" --out "$work/local" # also sets up the tools, while there is a network
    # Private namespaces keep this Slurm away from any real one, and end its daemons with it.
    INSIDE_NAMESPACE=$work "${isolate[@]}" bash "${BASH_SOURCE[0]}"
    diff -r --exclude provenance --exclude report.html "$work/local/results" "$work/slurm/results"
    diff -r "$work/local/figures" "$work/slurm/figures"
    diff -r "$work/local/manuscript" "$work/slurm/manuscript"
    echo "Slurm and the local run gave the same tables, figures and manuscripts."
    exit
fi

work=$INSIDE_NAMESPACE
ip link set lo up
ip address add 127.0.0.2/8 dev lo # name look-ups fail with 127.0.0.1 alone
mkdir "$work"/{etc,state,spool}
mount --bind "$work/etc" /etc/slurm # the executor plugin removes SLURM_CONF
cat >/etc/slurm/slurm.conf <<EOF
ClusterName=loopback
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
MinJobAge=600
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=ALL Default=YES State=UP
EOF
(umask 077 && head -c 128 /dev/urandom >"$work/munge.key")
munged --force --key-file "$work/munge.key" --socket "$work/munge.socket" \
    --pid-file "$work/munge.pid" --log-file "$work/munge.log" --seed-file "$work/munge.seed"
slurmctld
slurmd -N localhost
trap 'scontrol shutdown' EXIT
for _ in $(seq 30); do
    [ "$(sinfo --noheader --format %T 2>/dev/null)" = idle ] && break
    sleep 1
done

"$root/run" --slurm --cores 2 --out "$work/slurm" -- --slurm-status-command squeue --slurm-no-account \
    --slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2 --quiet rules
finished=$(squeue --noheader --states COMPLETED | wc -l)
echo "Slurm completed $finished jobs."
[ "$finished" -gt 0 ]
