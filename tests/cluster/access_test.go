//go:build unix

package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/plearn/plearn/internal/cluster/credentials"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

// issue makes a folder of credentials, and returns the flag that names it.
func (c *cluster) issue(holder, flags string) string {
	role, name, _ := strings.Cut(holder, ":")
	c.plearnd("credentials %s %s --data-dir %s --out %s %s", role, name, c.path("data"), c.path(holder), flags).want(c.t, 0)
	return "--credentials " + c.path(holder)
}

func (c *cluster) dialAs(holder string) *grpc.ClientConn {
	return c.dialFrom(c.path(holder), credentials.ParseIdentity(holder).Role)
}

// call sends one message to an RPC of any kind, and returns the first answer's status.
func call(ctx context.Context, connection *grpc.ClientConn, rpc string, request proto.Message) *status.Status {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := connection.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, rpc)
	if err == nil {
		_ = stream.SendMsg(request)
		_ = stream.CloseSend()
		err = stream.RecvMsg(&emptypb.Empty{})
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return status.Convert(err)
}

// rule is who may call an RPC. One that names a job is tried on Ada's, which she
// shares with Cy's group and not with Bob's.
type rule struct {
	roles string
	job   string // "read" or "stop", if it names one
}

const (
	people   = "user admin"
	everyone = "user admin worker coordinator monitor"
)

var rules = map[string]rule{
	pb.JobService_Submit_FullMethodName:        {people, ""},
	pb.JobService_Upload_FullMethodName:        {people, ""},
	pb.JobService_List_FullMethodName:          {people, ""},
	pb.JobService_Status_FullMethodName:        {people, "read"},
	pb.JobService_Watch_FullMethodName:         {people, "read"},
	pb.JobService_Logs_FullMethodName:          {people, "read"},
	pb.JobService_Fetch_FullMethodName:         {people, "read"},
	pb.JobService_Cancel_FullMethodName:        {people, "stop"},
	pb.JobService_Delete_FullMethodName:        {people, "stop"},
	pb.JobService_Workers_FullMethodName:       {people, ""},
	pb.JobService_Storage_FullMethodName:       {people, ""},
	pb.AdminService_Revoke_FullMethodName:      {"admin", ""},
	pb.AdminService_Revocations_FullMethodName: {"admin", ""},
	pb.AdminService_Audit_FullMethodName:       {"admin", ""},
	pb.AdminService_Purge_FullMethodName:       {"admin", ""},
	pb.AdminService_Backup_FullMethodName:      {"admin coordinator", ""},
	pb.AdminService_Restore_FullMethodName:     {"admin coordinator", ""},
	pb.TileService_Work_FullMethodName:         {"worker", ""},
	pb.TileService_Read_FullMethodName:         {"worker", ""},
	pb.TileService_Locate_FullMethodName:       {"worker", ""},
	pb.TileService_Write_FullMethodName:        {"worker", ""},

	"/grpc.health.v1.Health/Check": {everyone, ""},
	"/grpc.health.v1.Health/List":  {everyone, ""},
	"/grpc.health.v1.Health/Watch": {everyone, ""},

	"/grpc.reflection.v1.ServerReflection/ServerReflectionInfo":      {people, ""},
	"/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo": {people, ""},
}

func TestEveryRPCWithEveryCaller(t *testing.T) {
	c, _ := oneMachine(t, "")
	rpcs := slices.Sorted(slices.Values(c.rpcs()))
	if known := slices.Sorted(maps.Keys(rules)); !slices.Equal(rpcs, known) {
		t.Fatalf("the coordinator serves\n%q\nand the table has rows for\n%q", rpcs, known)
	}
	ada, root := c.issue("user:ada", "--group lab"), c.issue("admin:root", "")
	c.issue("user:bob", "--group clinic")
	c.issue("user:cy", "--group clinic --group Lab")
	// A worker or a monitor gains nothing from having the owner's name.
	callers := []string{"user:bob", "user:cy", "worker:ada", "monitor:ada", "coordinator:ada", "user:ada", "admin:root"}
	for _, holder := range callers[2:5] {
		c.issue(holder, "")
	}
	c.worker("")

	finished := false
	for _, holder := range callers {
		connection := c.dialAs(holder)
		for _, rpc := range rpcs {
			for _, name := range []string{"hers", "ada/hers"} {
				if !finished {
					c.plearnctl("submit %s --id hers --share lab --out %s %s", small.inputs(t), c.path("hers"), ada).want(t, 0)
				}
				var request proto.Message = &emptypb.Empty{}
				r := rules[rpc]
				if r.job != "" {
					request = &pb.StatusRequest{Id: name} // as every request that names a job is laid out
				}
				got := call(t.Context(), connection, rpc, request)
				finished = rpc != pb.JobService_Delete_FullMethodName || got.Code() != codes.OK

				want := []codes.Code{codes.OK}
				switch {
				case !strings.Contains(r.roles, string(credentials.ParseIdentity(holder).Role)), r.job == "stop" && holder == "user:cy":
					want = []codes.Code{codes.PermissionDenied}
				case r.job == "":
					want = append(want, codes.InvalidArgument, codes.NotFound) // since the request is empty
				case holder == "user:bob":
					want = []codes.Code{codes.NotFound}
					absent := call(t.Context(), connection, rpc, &pb.StatusRequest{Id: name + "-not"})
					if strings.Replace(absent.Message(), "-not", "", 1) != got.Message() {
						t.Errorf("%s tells Bob %q of her job, and %q of none", rpc, got.Message(), absent.Message())
					}
				}
				if !slices.Contains(want, got.Code()) {
					t.Errorf("%s on %s as %s: %v", rpc, name, holder, got)
				}
			}
		}
	}

	// Each role is shut out both ways, on a connection that is open and has an open call.
	for role := range strings.FieldsSeq(everyone) {
		t.Run(role, func(t *testing.T) {
			for name, valid := range map[string]time.Duration{"revoked": time.Hour, "expired": 3 * time.Second} {
				holder := role + ":" + name
				must(t, credentials.Issue(c.path("data"), c.path(holder), credentials.Request{Holder: credentials.ParseIdentity(holder), Valid: valid}))
				connection := c.dialAs(holder)
				open, err := connection.NewStream(t.Context(), &grpc.StreamDesc{ServerStreams: true}, "/grpc.health.v1.Health/Watch")
				must(t, err)
				must(t, errors.Join(open.SendMsg(&emptypb.Empty{}), open.CloseSend(), open.RecvMsg(&emptypb.Empty{})))
				want := codes.Unavailable // since TLS refuses it
				if name == "revoked" {
					want = codes.Unauthenticated
					c.plearnctl("revoke %s %s", holder, root).want(t, 0, holder)
				}
				if err := open.RecvMsg(&emptypb.Empty{}); err == nil {
					t.Errorf("the open call of %s went on", holder)
				}
				eventually(t, "the old connection to go", func() bool { return try(t.Context(), connection, rpcs[0]) == want })
				for _, rpc := range rpcs {
					if got := call(t.Context(), connection, rpc, &pb.StatusRequest{Id: "ada/hers"}); got.Code() != want {
						t.Errorf("%s as %s: %v", rpc, holder, got)
					}
				}
			}
		})
	}
}

func TestRevokedAndExpiredWorkersGetNoMore(t *testing.T) {
	for _, members := range []int{0, 1} {
		t.Run(fmt.Sprint(members, " outside etcd members"), func(t *testing.T) {
			c := newCluster(t)
			if members > 0 {
				c.outsideEtcd(members)
			}
			coordinator := c.coordinator("")
			c.await("leading")
			root := c.issue("admin:root", "")
			c.worker(c.issue("worker:node", ""))
			c.awaitWorkers(1)
			admitted := func(holder string) func() bool {
				etcd := c.etcdAs(c.path(holder), credentials.Worker)
				return func() bool {
					ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
					defer cancel()
					_, err := etcd.Get(ctx, "/plearn/leader/x")
					return err == nil
				}
			}
			node := admitted("worker:node")
			eventually(t, "etcd to answer the worker", node)

			c.plearnctl("revoke worker:node %s", root).want(t, 0)
			c.awaitWorkers(0)
			eventually(t, "etcd to refuse the worker", func() bool { return !node() })
			eventually(t, "the worker to say why", func() bool {
				return c.journal.count(func(e entry) bool { return e.source != coordinator && strings.Contains(e.line, "revoked") }) > 0
			})
			coordinator.stop(syscall.SIGTERM)
			coordinator.start()
			c.plearnctl("revoke %s", root).want(t, 0, "worker:node", "admin:root")
			if node() {
				t.Error("a restart let the worker back into etcd")
			}
			c.plearnctl("revoke worker:node --undo %s", root).want(t, 0)
			c.awaitWorkers(1)

			c.worker(c.issue("worker:brief", "--valid 10s"))
			brief := admitted("worker:brief")
			c.awaitWorkers(2)
			eventually(t, "etcd to answer the worker", brief)
			c.await("the certificate of worker:brief expires on")
			c.awaitWorkers(1)
			eventually(t, "etcd to refuse the expired certificate", func() bool { return !brief() })

			// Renewed in place, it comes back without a restart.
			must(t, os.RemoveAll(c.path("worker:brief")))
			c.issue("worker:brief", "")
			c.awaitWorkers(2)
		})
	}
}

func TestUsersAreWarnedAndShutOut(t *testing.T) {
	metrics := freeAddress()
	c, _ := oneMachine(t, "--metrics-listen "+metrics)
	ada, root := c.issue("user:ada", "--valid 29d"), c.issue("admin:root", "--valid 31d")
	c.plearnctl("submit %s --detach --id hers %s", small.inputs(t), ada).want(t, 0, "the certificate of user:ada expires on")
	if listed := c.plearnctl("list %s", root).want(t, 0, "hers"); listed.stderr != "" {
		t.Errorf("with 31 days left: %s", listed.stderr)
	}
	c.await("the certificate of user:ada expires on")
	scrapeAs := func(folder string, role credentials.Role) outcome {
		bundle, err := credentials.Load(folder, role)
		must(t, err)
		page, err := scrape(metrics, bundle.ClientTLS(credentials.Coordinator.ServerName()))
		must(t, err)
		return outcome{stdout: page}
	}
	const expiry = "plearn_certificate_expiry_timestamp_seconds"
	scrapeAs(c.credentials, credentials.Monitor).want(t, 0, expiry+`{certificate="caller",holder="user:ada"}`, expiry+`{certificate="etcd",holder="coordinator:default"}`)
	scrapeAs(c.credentials, credentials.User).want(t, 0, "need a monitor's")

	watched := make(chan outcome)
	go func() { watched <- c.plearnctl("watch hers %s", ada) }()
	c.plearnctl("revoke user:ada").want(t, 1, "only an admin")
	for holder, want := range map[string]string{"ada": "ROLE:NAME", "admin:root": "is you", "coordinator:default": "leading"} {
		c.plearnctl("revoke %s %s", holder, root).want(t, 2, want)
	}
	c.plearnctl("revoke user:ada %s", root).want(t, 0)
	(<-watched).want(t, 1, "user:ada have been revoked")
	c.plearnctl("revoke monitor:default %s", root).want(t, 0)
	scrapeAs(c.credentials, credentials.Monitor).want(t, 0, "revoked")
	c.plearnctl("list %s", c.issue("user:late", "--valid 1ms")).want(t, 1, "the certificate of user:late expired on")
}
