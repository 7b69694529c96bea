package plearnd

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/plearn/plearn/coordinator"
	"github.com/plearn/plearn/internal/base/memory"
	"github.com/plearn/plearn/internal/cli"
	"github.com/plearn/plearn/internal/cluster/credentials"
	"github.com/plearn/plearn/internal/cluster/registry"
)

func coordinatorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "coordinator --data-dir DIR",
		Short: "Take jobs, and hand their tiles to workers",
		Long: `Take jobs, and hand their tiles to workers.

With only --data-dir, it runs its own etcd, stores jobs in that folder, and makes
the cluster's credentials if there are none. With --etcd and --store, several
coordinators can stand by for each other.`,
		Args: cobra.NoArgs,
	}
	config, flags := coordinator.DefaultConfig(), cmd.Flags()
	limits := &config.Limits
	flags.StringVar(&config.DataDir, "data-dir", "", "`folder` for the embedded etcd, the store and the certificate authorities")
	flags.Var((*address)(&config.Listen), "listen", "where to serve users and workers")
	flags.Var((*address)(&config.Advertise), "advertise", "where workers and standbys reach this coordinator (default --listen, with the host's name for 0.0.0.0)")
	flags.Var((*address)(&config.EtcdListen), "etcd-listen", "where the embedded etcd serves")
	flags.StringSliceVar(&config.Etcd, "etcd", nil, "`URLs` of an outside etcd")
	flags.BoolVar(&config.SharedEtcd, "shared-etcd", false, "leave the outside etcd's access rules and compaction to its administrator")
	admit := flags.StringSlice("admit", []string{config.Admit[0].String()}, "the `ROLE:NAME` of workers and coordinators with supplied credentials, to give them access to etcd")
	flags.StringVar(&config.Store, "store", "", "folder, s3:// or gs:// `URL` for data, checkpoints and results (default DIR/store)")
	flags.IntVar(&limits.Running, "max-running", limits.Running, "jobs that run at once")
	flags.IntVar(&limits.Queued, "max-queued", limits.Queued, "unfinished jobs, running ones included")
	flags.IntVar(&limits.Kept, "max-kept", limits.Kept, "jobs in all")
	flags.Var((*byteSize)(&limits.Data), "max-data", "a job's data, at 4 bytes a value")
	flags.Var((*byteSize)(&limits.Memory), "max-memory", "memory that the running jobs are expected to need together")
	flags.IntVar(&limits.UserQueued, "user-max-queued", limits.UserQueued, "one user's unfinished jobs")
	flags.IntVar(&limits.UserKept, "user-max-kept", limits.UserKept, "one user's jobs in all")
	flags.Var((*byteSize)(&limits.UserMemory), "user-max-memory", "memory that one user's running jobs are expected to need together (default --max-memory, less what other users need)")
	flags.Var((*byteSize)(&limits.UserStorage), "user-max-storage", "one user's data and results in the store")
	flags.Var((*longDuration)(&config.Keep), "keep", "delete each job this long after it has ended, such as 30d or 12h (default never)")
	flags.DurationVar(&config.Lease, "lease", config.Lease, "how long a silent leader keeps its place in an outside etcd")
	flags.DurationVar(&config.CheckpointEvery, "checkpoint-every", config.CheckpointEvery, "how often finished tiles are saved")
	daemon := addDaemonFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		config.Credentials, config.Log, err = daemon.resolve(cmd)
		config.Monitor, config.Admit = daemon.monitor, nil
		for _, name := range *admit {
			holder := credentials.ParseIdentity(name)
			err = errors.Join(err, require(cmd, "admit", holder.Role.UsesEtcd(), "worker:NAME or coordinator:NAME"))
			config.Admit = append(config.Admit, holder)
		}
		err = errors.Join(err,
			require(cmd, "data-dir", config.DataDir != "", "a folder that the coordinator may keep its state in"),
			require(cmd, "max-running", limits.Running > 0, "1 or more"),
			require(cmd, "max-queued", limits.Queued > 0, "1 or more"),
			require(cmd, "max-kept", limits.Kept > 0, "1 or more"),
			require(cmd, "user-max-queued", limits.UserQueued > 0, "1 or more"),
			require(cmd, "user-max-kept", limits.UserKept > 0, "1 or more"),
			requireLease(cmd, config.Lease),
			require(cmd, "checkpoint-every", config.CheckpointEvery >= time.Millisecond && config.CheckpointEvery <= 5*time.Second, "1ms to 5s"),
			registry.CheckEndpoints(config.Etcd),
		)
		if err != nil {
			return cli.UsageError{Err: err}
		}
		defer memory.Pace()()
		return coordinator.Run(cmd.Context(), config)
	}
	return cmd
}

func requireLease(cmd *cobra.Command, lease time.Duration) error {
	return require(cmd, "lease", lease >= 2*time.Second && lease <= time.Hour, "2s to 1h")
}
