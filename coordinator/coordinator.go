// Package coordinator queues jobs, hands their tiles to workers, and keeps
// them safe through the loss of any process.
//
// Coordinators elect a leader in etcd, and the others pass their connections
// on to it. The leader runs the engine's driver for each job, with an Executor
// that sends tiles to workers and saves their outputs in the store. The driver
// is deterministic, so a new leader resumes a job by running it again over the
// saved outputs.
package coordinator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/plearn/plearn/internal/cluster/credentials"
	"github.com/plearn/plearn/internal/cluster/etcdserver"
	"github.com/plearn/plearn/internal/cluster/monitor"
	"github.com/plearn/plearn/internal/cluster/registry"
	"github.com/plearn/plearn/internal/cluster/retry"
	"github.com/plearn/plearn/internal/cluster/store"
	"github.com/plearn/plearn/internal/cluster/transport"
	"github.com/plearn/plearn/internal/cluster/wire"
)

// Config holds the settings of `plearnd coordinator`.
type Config struct {
	DataDir     string
	Credentials string // the folder, which is filled if it has no coordinator's
	Listen      string
	Advertise   string // where others reach Listen; empty to derive it

	Etcd       []string // empty to embed etcd
	EtcdListen string
	// SharedEtcd leaves etcd's access rules and compaction to its administrator.
	SharedEtcd bool
	// Admit lists the holders of supplied credentials who may reach etcd.
	Admit []credentials.Identity
	Store string // empty for a folder in DataDir

	Lease           time.Duration
	CheckpointEvery time.Duration
	Keep            time.Duration // how long a job is kept once it has ended; 0 for ever
	Limits          Limits
	Monitor         monitor.Config
	Log             *slog.Logger
}

// DefaultConfig returns the settings of a coordinator with no flags.
func DefaultConfig() Config {
	return Config{
		Listen: transport.DefaultServer, EtcdListen: transport.DefaultEtcd,
		Admit: []credentials.Identity{{Role: credentials.Worker, Name: credentials.DefaultName}},
		Lease: 5 * time.Second, CheckpointEvery: 5 * time.Second,
		Limits: Limits{
			Running: 8, Queued: 1000, Kept: 20_000, Data: 32 << 30, Memory: 16 << 30,
			UserQueued: 100, UserKept: 10_000, UserStorage: 100 << 30,
		},
		Log: slog.Default(),
	}
}

// coordinator is what lasts from one term as leader to the next.
type coordinator struct {
	Config
	bundle     *credentials.Bundle
	registry   *registry.Registry
	gate       credentials.Gate
	id         string // the cluster's
	wholeStore *store.Store
	store      *store.Store // the cluster's part of it
	monitor    *monitor.Monitor
	metrics    *metrics
	door       *door
	embedded   bool // etcd runs in this process
}

// Run serves until ctx ends, and then saves its jobs' progress and resigns.
func Run(ctx context.Context, config Config) error {
	c := &coordinator{Config: config}
	running, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	if err := c.run(running, fail); ctx.Err() == nil {
		return cmp.Or(context.Cause(running), err)
	}
	return nil
}

func (c *coordinator) run(ctx context.Context, fail context.CancelCauseFunc) error {
	if err := os.MkdirAll(c.DataDir, 0o700); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", c.Listen)
	if err != nil {
		return fmt.Errorf("%w; name another address with --listen", err)
	}
	defer listener.Close()
	c.Advertise = cmp.Or(c.Advertise, reachable(listener.Addr().String()))

	if err := credentials.Provide(c.Credentials, c.DataDir); err != nil {
		return err
	}
	if c.bundle, err = credentials.Load(c.Credentials, credentials.Coordinator); err != nil {
		return err
	}
	if c.monitor, err = monitor.Start(c.Monitor, c.Credentials, c.bundle, &c.gate, c.Log); err != nil {
		return err
	}
	defer c.monitor.Close()
	c.metrics = newMetrics(c.monitor.Metrics)

	if c.embedded = len(c.Etcd) == 0; c.embedded {
		etcd, err := c.embedEtcd(ctx)
		if err != nil {
			return err
		}
		defer etcd.Close()
		context.AfterFunc(etcd.Failed(), func() { fail(context.Cause(etcd.Failed())) })
		c.Etcd, c.SharedEtcd = []string{etcd.Address()}, false
		// Its etcd dies with it, so a short lease could only lapse in error, on
		// a machine that is overloaded.
		c.Lease = time.Hour
	}
	if c.registry, err = registry.Connect(c.Etcd, c.Credentials, credentials.Coordinator); err != nil {
		return err
	}
	defer c.registry.Close()
	defer func() {
		if c.wholeStore != nil {
			_ = c.wholeStore.Close()
		}
	}()

	access := &etcdAccess{c, map[credentials.Identity]bool{}}
	if err := c.join(ctx, access); err != nil {
		return err
	}
	c.Log.Info("coordinator started", "address", listener.Addr().String(), "advertised", c.Advertise,
		"etcd", c.Etcd, "credentials", c.Credentials, "engine", wire.Engine())

	c.door = &door{registry: c.registry, listener: listener, advertised: c.Advertise}
	var background sync.WaitGroup
	defer background.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	background.Go(func() { c.door.serve(ctx) })
	background.Go(func() { access.keep(ctx) })
	background.Go(func() { c.registry.KeepGate(ctx, &c.gate) })
	return c.campaign(ctx)
}

func (c *coordinator) embedEtcd(ctx context.Context) (*etcdserver.Server, error) {
	bundle, err := credentials.LoadEtcd(c.Credentials, credentials.Coordinator)
	if err != nil {
		return nil, err
	}
	address, err := net.ResolveTCPAddr("tcp", c.EtcdListen) // etcd takes no host name
	if err != nil {
		return nil, err
	}
	if address.IP == nil {
		address.IP = net.IPv4zero
	}
	return etcdserver.Start(ctx, filepath.Join(c.DataDir, "etcd"), address.String(), bundle, &c.gate, c.Log)
}

// campaign leads whenever it is elected, until ctx ends.
func (c *coordinator) campaign(ctx context.Context) error {
	for reset := range retry.Tries(ctx) {
		term, err := c.stand(ctx)
		if err == nil {
			reset()
			err = c.lead(term)
			term.Release()
		}
		c.monitor.SetReady(false)
		if errors.Is(err, errUnreadable) {
			return err
		}
		if ctx.Err() == nil {
			c.Log.Warn("out of the election", "cause", err)
		}
	}
	return nil
}

// stand waits to be elected.
func (c *coordinator) stand(ctx context.Context) (*registry.Term, error) {
	if c.embedded {
		if err := c.registry.Depose(ctx); err != nil {
			return nil, err
		}
	}
	return c.registry.Campaign(ctx, c.Advertise, c.Lease, func() {
		c.monitor.SetReady(true)
		c.Log.Info("standing for election")
	})
}

// reachable puts this machine's name in place of "any address".
func reachable(address string) string {
	host, port, _ := net.SplitHostPort(address)
	if name, err := os.Hostname(); err == nil && net.ParseIP(host).IsUnspecified() {
		return net.JoinHostPort(name, port)
	}
	return address
}
