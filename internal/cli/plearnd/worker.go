package plearnd

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/plearn/plearn/internal/base/memory"
	"github.com/plearn/plearn/internal/base/pages"
	"github.com/plearn/plearn/internal/cli"
	"github.com/plearn/plearn/internal/cluster/registry"
	"github.com/plearn/plearn/internal/cluster/wire"
	"github.com/plearn/plearn/worker"
)

func workerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Run tiles for the leading coordinator",
		Long: `Run tiles for the leading coordinator, which it finds in etcd.

A worker may be started or stopped at any time. On SIGTERM or Ctrl-C it first
finishes the tiles that it has begun.`,
		Args: cobra.NoArgs,
	}
	config, flags := worker.DefaultConfig(), cmd.Flags()
	flags.StringSliceVar(&config.Etcd, "etcd", config.Etcd, "`addresses` of the cluster's etcd")
	flags.IntVarP(&config.Threads, "threads", "j", config.Threads, "tiles to run at once")
	flags.Var((*byteSize)(&config.Memory), "memory", "memory that it may use, which is the machine's or the container's; it gets only jobs that fit")
	flags.Var((*byteSize)(&config.Cache), "cache", "memory for idle jobs' data and stages, up to half of --memory")
	scratch := flags.String("scratch", "", "`folder` for the blocks that do not fit in memory (default plearn in the user's cache folder)")
	flags.Var((*byteSize)(&config.Disk), "disk", "space that it may use in --scratch; it gets only jobs that fit")
	flags.DurationVar(&config.Lease, "lease", config.Lease, "how long a silent worker keeps its tiles")
	flags.DurationVar(&config.Drain, "drain", config.Drain, "how long to wait for the tiles in hand, once told to stop")
	daemon := addDaemonFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		config.Credentials, config.Log, err = daemon.resolve(cmd)
		config.Monitor = daemon.monitor
		err = errors.Join(err,
			require(cmd, "threads", config.Threads >= 1 && config.Threads <= wire.MaxThreads, fmt.Sprint("1 to ", wire.MaxThreads)),
			require(cmd, "etcd", len(config.Etcd) > 0, "HOST:PORT"),
			requireLease(cmd, config.Lease),
			registry.CheckEndpoints(config.Etcd),
		)
		if err != nil {
			return cli.UsageError{Err: err}
		}
		// Preparing data uses every processor. One to spare keeps the lease alive.
		runtime.GOMAXPROCS(min(runtime.GOMAXPROCS(0), config.Threads+1))
		defer memory.Pace()()
		defer pages.Limit(config.Memory, *scratch)()
		return worker.Run(cmd.Context(), config)
	}
	return cmd
}
