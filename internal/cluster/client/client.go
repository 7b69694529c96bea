// Package client calls a cluster as a user, and rides out its failovers.
package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plearn/plearn/internal/cluster/credentials"
	"github.com/plearn/plearn/internal/cluster/retry"
	"github.com/plearn/plearn/internal/cluster/transport"
	"github.com/plearn/plearn/pkg/dataset"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

// Config says how to reach a cluster.
type Config struct {
	Servers     []string // any of its coordinators
	Credentials string   // the folder
	// Role is the one to call in, unless the folder has an admin's credentials. Empty means a user.
	Role credentials.Role
	// Patience is how long a call keeps trying a cluster that is unavailable.
	// Following a job has no such limit, once it has begun.
	Patience time.Duration
	// Notify, if set, is told when the cluster has been unavailable for a
	// few seconds, and when the certificate is about to expire.
	Notify func(message string)
}

// Client is a connection to a cluster. Errors that the user can put right are
// a *dataset.InputError.
type Client struct {
	config     Config
	connection *grpc.ClientConn
	bundle     *credentials.Bundle
	jobs       pb.JobServiceClient
	admin      pb.AdminServiceClient
	endless    bool
}

// New prepares a connection, and does not wait for it.
func New(ctx context.Context, config Config) (_ *Client, err error) {
	var bundle *credentials.Bundle
	// A coordinator that was started in the same breath may be writing them.
	ctx, cancel := context.WithTimeout(ctx, min(config.Patience, 2*time.Second))
	defer cancel()
	for range retry.Tries(ctx) {
		if bundle, err = credentials.LoadStrongest(config.Credentials, cmp.Or(config.Role, credentials.User)); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	if err != nil {
		return nil, &dataset.InputError{
			Problem: err.Error(),
			Remedy:  "start `plearnd coordinator` on this machine, or name with --credentials a folder that `plearnd credentials user` or `admin` made",
		}
	}
	holder, err := bundle.Holder()
	switch {
	case err != nil:
		return nil, err
	case holder.Expired():
		return nil, errors.New(holder.Warning())
	case holder.Warning() != "" && config.Notify != nil:
		config.Notify("Warning: " + holder.Warning() + ".")
	}
	connection, err := transport.Dial(config.Servers, bundle)
	if err != nil {
		return nil, err
	}
	return &Client{config: config, connection: connection, bundle: bundle, jobs: pb.NewJobServiceClient(connection), admin: pb.NewAdminServiceClient(connection)}, nil
}

// Close ends the connection.
func (c *Client) Close() error { return c.connection.Close() }

// call repeats try while the cluster is unavailable. A try that has progressed gets its
// patience anew, and one that is following a job is repeated for as long as ctx lasts.
func (c *Client) call(ctx context.Context, try func(ctx context.Context, progressed func(following bool)) error) error {
	const quietFailures = 7 // about four seconds of them, which an election may take
	var giveUp time.Time
	failures, endless := 0, c.endless
	servers := strings.Join(c.config.Servers, ", ")
	for reset := range retry.Tries(ctx) {
		tryCtx, cancel := context.WithCancel(ctx)
		err := try(tryCtx, func(following bool) { endless, failures, giveUp = endless || following, 0, time.Time{}; reset() })
		cancel()
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if status.Code(err) != codes.Unavailable {
			return explain(err)
		}
		if holder, err := c.bundle.Holder(); err == nil && holder.Expired() {
			return errors.New(holder.Warning())
		}
		cause := status.Convert(err).Message()
		// gRPC reports a failed handshake as unavailability, in text alone.
		if strings.Contains(cause, "tls: ") && strings.Contains(cause, "certificate") {
			return fmt.Errorf("the coordinator at %s and the credentials in %s do not trust each other: %s", servers, c.config.Credentials, cause)
		}
		if giveUp.IsZero() {
			giveUp = time.Now().Add(c.config.Patience)
		}
		if !endless && !time.Now().Before(giveUp) {
			return fmt.Errorf("the cluster at %s is unavailable: %s; check --server, and that `plearnd coordinator` is running", servers, cause)
		}
		if failures++; failures == quietFailures+1 && c.config.Notify != nil {
			c.config.Notify(fmt.Sprintf("waiting for the cluster at %s", servers))
		}
	}
	return ctx.Err()
}

// refusal is a coordinator's answer, without gRPC's framing of its text.
type refusal struct{ status *status.Status }

func (r refusal) Error() string              { return r.status.Message() }
func (r refusal) GRPCStatus() *status.Status { return r.status }

func explain(err error) error {
	answer, ok := status.FromError(err)
	if !ok {
		return err
	}
	switch answer.Code() {
	case codes.InvalidArgument, codes.NotFound, codes.AlreadyExists:
		return &dataset.InputError{Problem: answer.Message()}
	default:
		return refusal{answer}
	}
}
