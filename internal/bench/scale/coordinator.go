package scale

import (
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"runtime/pprof"
	"strings"

	"github.com/spf13/cobra"
	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"

	"github.com/plearn/plearn/coordinator"
	"github.com/plearn/plearn/internal/base/memory"
	"github.com/plearn/plearn/internal/bench/localcluster"
)

// coordinatorCommand is the child process: a coordinator with its default settings.
func coordinatorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "coordinator DIR CREDENTIALS LISTEN ETCD", Hidden: true, Args: cobra.ExactArgs(4),
		RunE: func(cmd *cobra.Command, args []string) error {
			config := coordinator.DefaultConfig()
			config.DataDir, config.Credentials, config.Listen, config.EtcdListen, config.Store = args[0], args[1], args[2], args[3], "signing://"
			config.Log = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))
			blob.DefaultURLMux().RegisterBucket("signing", signingFolder{config.DataDir})
			if profile, err := os.Create(os.Getenv("PLEARN_CPU_PROFILE")); err == nil && pprof.StartCPUProfile(profile) == nil {
				defer pprof.StopCPUProfile()
			}
			defer memory.Pace()()
			return coordinator.Run(cmd.Context(), config)
		},
	}
}

// signingFolder stands in for a bucket. Nothing calls the URLs that it signs.
type signingFolder struct{ dir string }

func (f signingFolder) OpenBucketURL(context.Context, *url.URL) (*blob.Bucket, error) {
	signer := fileblob.NewURLSignerHMAC(&url.URL{Scheme: "http", Host: "127.0.0.1"}, []byte("unused"))
	return fileblob.OpenBucket(filepath.Join(f.dir, "store"), &fileblob.Options{
		URLSigner: signer, CreateDir: true, NoTempDir: true, Metadata: fileblob.MetadataDontWrite,
	})
}

// startCoordinator runs this program again, as the cluster's coordinator.
func startCoordinator(c *localcluster.Cluster) (*os.Process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return c.Start(self, "coordinator", c.Dir, c.Credentials, c.Server, c.Etcd)
}

// peak returns the most memory that the process has held, or 0 except on Linux.
// Its rusage would count its parent's.
func peak(process *os.Process) (bytes int64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid))
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(line, &bytes)
	return bytes << 10
}
