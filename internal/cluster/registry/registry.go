// Package registry is the cluster's use of etcd: who leads, which workers are
// alive, who is shut out, and the leader's fenced records.
package registry

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"net/url"
	"strings"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/concurrency"
	"go.uber.org/zap"
	"google.golang.org/grpc"

	"github.com/plearn/plearn/internal/cluster/credentials"
	"github.com/plearn/plearn/internal/cluster/retry"
	"github.com/plearn/plearn/internal/cluster/transport"
)

// The keys in etcd.
const (
	rootPrefix   = "/plearn/"
	clusterKey   = rootPrefix + "cluster" // the cluster's id
	electionName = rootPrefix + "leader"  // below it, each candidate's address
	leaderPrefix = electionName + "/"
	workerPrefix = rootPrefix + "workers/" // then a worker's name, a slash and an instance
)

// Table is the prefix of one kind of record, which only the leader writes.
type Table string

// The tables, and what ends their keys.
const (
	Jobs        Table = rootPrefix + "jobs/"    // a job's name
	Uploads     Table = rootPrefix + "uploads/" // a name in the store
	Revocations Table = rootPrefix + "revoked/" // ROLE:NAME
	Audit       Table = rootPrefix + "audit/"   // a time, in an order that sorts
)

// requestTimeout bounds each request, since etcd's client waits for ever.
const requestTimeout = 5 * time.Second

// ErrAbsent means that there is no such leader or worker now.
var ErrAbsent = errors.New("not registered in etcd")

// Registry is a connection to etcd.
type Registry struct {
	etcd  *clientv3.Client
	plain bool // without TLS, and so without users
}

// Connect prepares a connection with a role's credentials, and does not wait
// for etcd.
func Connect(endpoints []string, folder string, role credentials.Role) (*Registry, error) {
	urls, plain, err := parseEndpoints(endpoints)
	if err != nil {
		return nil, err
	}
	config := clientv3.Config{Endpoints: urls, Logger: zap.NewNop(), DialOptions: transport.DialOptions()}
	if !plain {
		bundle, err := credentials.LoadEtcd(folder, role)
		if err != nil {
			return nil, err
		}
		name := bundle.EtcdServerName()
		config.TLS, config.DialOptions = bundle.ClientTLS(name), append(config.DialOptions, transport.UntilExpiry(bundle))
		if name != "" {
			config.DialOptions = append(config.DialOptions, grpc.WithAuthority(name))
		}
	}
	client, err := clientv3.New(config)
	return &Registry{client, plain}, err
}

// CheckEndpoints reports addresses that Connect would refuse. Each is
// HOST:PORT or a URL.
func CheckEndpoints(endpoints []string) error {
	_, _, err := parseEndpoints(endpoints)
	return err
}

func parseEndpoints(endpoints []string) (urls []string, plain bool, err error) {
	plain = len(endpoints) > 0 && strings.HasPrefix(endpoints[0], "http://")
	for _, endpoint := range endpoints {
		if !strings.Contains(endpoint, "://") {
			endpoint = "https://" + endpoint
		}
		parsed, err := url.Parse(endpoint)
		if err != nil || parsed.Port() == "" {
			return nil, false, fmt.Errorf("%q is not an address of etcd: write HOST:PORT or https://HOST:PORT", endpoint)
		}
		local := parsed.Hostname() == "localhost" || net.ParseIP(parsed.Hostname()).IsLoopback()
		if plain && (parsed.Scheme != "http" || !local) || !plain && parsed.Scheme != "https" {
			return nil, false, fmt.Errorf("cannot use etcd at %s: use https for every member, or http for every member if all are on loopback", endpoint)
		}
		urls = append(urls, parsed.Scheme+"://"+parsed.Host)
	}
	return urls, plain, nil
}

// Close ends the connection.
func (r *Registry) Close() error { return r.etcd.Close() }

// Entry is a key that lives as long as its owner's lease.
type Entry struct {
	Value   string
	key     string
	created int64
}

// Leader returns the leading coordinator, with its address as the Value, or
// ErrAbsent.
func (r *Registry) Leader(ctx context.Context) (Entry, error) {
	return r.lookUp(ctx, leaderPrefix, clientv3.WithFirstCreate()...)
}

// Worker returns a worker's membership, or ErrAbsent.
func (r *Registry) Worker(ctx context.Context, name, instance string) (Entry, error) {
	return r.lookUp(ctx, workerKeys(name)+instance)
}

func workerKeys(name string) string { return workerPrefix + name + "/" }

func (r *Registry) lookUp(ctx context.Context, key string, options ...clientv3.OpOption) (Entry, error) {
	found, err := r.get(ctx, key, options...)
	if err != nil {
		return Entry{}, err
	}
	if len(found.Kvs) == 0 {
		return Entry{}, ErrAbsent
	}
	return Entry{string(found.Kvs[0].Value), string(found.Kvs[0].Key), found.Kvs[0].CreateRevision}, nil
}

func (r *Registry) get(ctx context.Context, key string, options ...clientv3.OpOption) (*clientv3.GetResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	found, err := r.etcd.Get(ctx, key, options...)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("etcd at %s does not answer, or does not share these credentials' authority", strings.Join(r.etcd.Endpoints(), ","))
	}
	return found, err
}

// While returns a context that ends, with the given cause, once etcd says
// that the entry is gone. It outlasts an outage of etcd.
func (r *Registry) While(ctx context.Context, entry Entry, cause error) (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for range retry.Tries(ctx) {
			if r.awaitRemoval(ctx, entry) {
				break
			}
		}
		cancel(cause)
	}()
	return ctx, cancel
}

// awaitRemoval returns false if the watch broke, as it does after a
// compaction or on a member that has lost its quorum.
func (r *Registry) awaitRemoval(ctx context.Context, entry Entry) bool {
	found, err := r.get(ctx, entry.key)
	if err != nil {
		return false
	}
	if len(found.Kvs) == 0 || found.Kvs[0].CreateRevision != entry.created {
		return true
	}
	ctx, cancel := context.WithCancel(clientv3.WithRequireLeader(ctx))
	defer cancel()
	for change := range r.etcd.Watch(ctx, entry.key, clientv3.WithRev(found.Header.Revision+1), clientv3.WithFilterPut()) {
		if len(change.Events) > 0 {
			return true
		}
	}
	return false
}

// Lease keeps keys in etcd for as long as this process can renew it.
type Lease struct {
	registry *Registry
	session  *concurrency.Session
	ctx      context.Context
	end      context.CancelCauseFunc
}

var errLeaseLost = errors.New("the lease in etcd was lost")

func (r *Registry) lease(ctx context.Context, lifetime time.Duration) (*Lease, error) {
	granting, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	granted, err := r.etcd.Grant(granting, int64(math.Ceil(lifetime.Seconds())))
	if err != nil {
		return nil, fmt.Errorf("getting a lease from etcd: %w", err)
	}
	session, err := concurrency.NewSession(r.etcd, concurrency.WithLease(granted.ID))
	if err != nil {
		return nil, err
	}
	l := &Lease{registry: r, session: session}
	l.ctx, l.end = context.WithCancelCause(ctx)
	context.AfterFunc(session.Ctx(), func() { l.end(errLeaseLost) })
	return l, nil
}

// Context ends when the lease does.
func (l *Lease) Context() context.Context { return l.ctx }

// Release gives the lease up. If etcd does not hear of it, it expires.
func (l *Lease) Release() {
	l.end(context.Canceled)
	l.session.Orphan()
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_, _ = l.registry.etcd.Revoke(ctx, l.session.Lease())
}

// Register writes a worker's membership key, under a new lease.
func (r *Registry) Register(ctx context.Context, name, instance string, lifetime time.Duration) (*Lease, error) {
	lease, err := r.lease(ctx, lifetime)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if _, err := r.etcd.Put(ctx, workerKeys(name)+instance, "", clientv3.WithLease(lease.session.Lease())); err != nil {
		lease.Release()
		return nil, fmt.Errorf("registering in etcd: %w", err)
	}
	return lease, nil
}
