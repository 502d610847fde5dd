// A real one-node Slurm cluster. Its daemons run in separate namespaces, with only a loopback
// network and a different host name. They exit when this process closes their stdin or dies.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { vi } from "vitest";
import which from "which";

const NAMESPACES = ["--net", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc"];
const CLIENTS = ["sbatch", "squeue", "scancel", "scontrol", "sinfo"];
const PROGRAMS = [...CLIENTS, "slurmctld", "slurmd", "munged", "ip", "unshare", "nsenter"];

/** Why no cluster can be started here, if none can. */
export function getSkipReason() {
  const missing = PROGRAMS.find((name) => !which.sync(name, { nothrow: true }));
  if (missing) return `${missing} is not installed`;
  return spawnSync("unshare", [...NAMESPACES, "true"]).status === 0 ? "" : "namespaces need root";
}

const formatConfiguration = (directory) => `
ClusterName=test
SlurmctldHost=node(127.0.0.1)
SlurmUser=root
AuthInfo=socket=${directory}/munge.socket
StateSaveLocation=${directory}/state
SlurmdSpoolDir=${directory}/spool
SlurmctldPidFile=${directory}/slurmctld.pid
SlurmdPidFile=${directory}/slurmd.pid
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=500
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
MessageTimeout=60
MaxArraySize=3
ReturnToService=2
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
NodeName=n1 NodeAddr=127.0.0.1 CPUs=3 RealMemory=8000
PartitionName=main Nodes=n1 Default=YES
PartitionName=short Nodes=n1 MaxTime=30
PartitionName=urgent Nodes=n1 PriorityTier=2
`;

const BOOT_SCRIPT = `
set -e
hostname node
ip link set lo up
ip address add 127.0.0.2/8 dev lo # Without a second address, Slurm resolves not even 127.0.0.1.
mount -t tmpfs none unshared
munged --foreground --force --key-file="$PWD/munge.key" --socket="$PWD/munge.socket" \\
  --pid-file="$PWD/munge.pid" --seed-file="$PWD/munge.seed" 2>munged.log &
until [ -S munge.socket ]; do sleep 0.05; done
slurmctld -D 2>slurmctld.log &
slurmd -D -N n1 2>slurmd.log &
echo started
read
`;

export async function startCluster() {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "slurm-")));
  for (const name of ["state", "spool", "bin", "unshared"]) mkdirSync(join(directory, name));
  writeFileSync(join(directory, "munge.key"), randomBytes(128), { mode: 0o600 });
  const SLURM_CONF = join(directory, "slurm.conf");
  writeFileSync(SLURM_CONF, formatConfiguration(directory));
  const daemons = spawn("unshare", [...NAMESPACES, "bash", "--norc", "-c", BOOT_SCRIPT], {
    cwd: directory,
    env: { PATH: process.env.PATH, SLURM_CONF },
    stdio: ["pipe", "pipe", "inherit"],
  });
  const exited = once(daemons, "exit");
  const failed = exited.then(() => Promise.reject(new Error("Slurm did not start.")));
  await Promise.race([once(daemons.stdout, "data"), failed]);

  const getClientPath = (name) => join(directory, "bin", name);
  for (const name of CLIENTS) {
    const command = `nsenter --target ${daemons.pid} --net ${which.sync(name)}`;
    const script = `#!/bin/sh\nSLURM_CONF='${SLURM_CONF}' exec ${command} "$@"\n`;
    writeFileSync(getClientPath(name), script, { mode: 0o755 });
  }
  const run = (name, ...args) =>
    execFileSync(getClientPath(name), args, { encoding: "utf8" }).trim();
  await vi.waitUntil(() => run("sinfo", "-h", "-p", "main", "-o", "%t") === "idle", {
    timeout: 60_000,
    interval: 200,
  });
  return {
    /** A PATH whose Slurm commands connect to this cluster. */
    PATH: join(directory, "bin") + delimiter + process.env.PATH,
    /** A directory whose contents differ between the node and this process. */
    unshared: join(directory, "unshared"),
    getClientPath,
    run,
    async stop() {
      daemons.stdin.end();
      await exited;
      rmSync(directory, { recursive: true, force: true });
    },
  };
}
