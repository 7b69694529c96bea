package scale

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/bench/localcluster"
	"github.com/plearn/plearn/internal/cluster/credentials"
	"github.com/plearn/plearn/internal/cluster/registry"
	"github.com/plearn/plearn/internal/cluster/transport"
	"github.com/plearn/plearn/internal/cluster/wire"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

// timerGrain is how late a timer may fire on an idle machine.
const timerGrain = time.Millisecond

// worker has a real worker's lease, connection and messages. It waits where that
// would fetch or compute, in the same order.
type worker struct {
	*simulation
	tiles     pb.TileServiceClient
	stream    pb.TileService_WorkClient
	withdraws sync.Map // of a task's id, its context's cancel
	instance  string
	machine   *machine
	log       []activity
	ahead     time.Duration // by how much its waits have overrun
}

type task struct {
	*pb.Task
	ctx      context.Context
	received time.Time
}

// join lasts until ctx ends.
func (sim *simulation) join(ctx context.Context, etcd *registry.Registry, cluster *localcluster.Cluster, instance string) (*worker, error) {
	bundle, err := credentials.Load(cluster.Credentials, credentials.Worker)
	if err != nil {
		return nil, err
	}
	if _, err := etcd.Register(ctx, bundle.Identity.Name, instance, time.Minute); err != nil {
		return nil, err
	}
	connection, err := transport.Dial([]string{cluster.Server}, bundle)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = connection.Close() })
	w := &worker{simulation: sim, tiles: pb.NewTileServiceClient(connection), instance: instance, machine: sim.newMachine(sim.hardware)}
	if w.stream, err = w.tiles.Work(ctx); err != nil {
		return nil, err
	}
	_ = w.stream.Send(&pb.WorkRequest{Part: &pb.WorkRequest_Hello{Hello: &pb.Hello{Instance: instance, Engine: wire.Engine(), Threads: 1, Memory: sim.memory}}})
	if header, _ := w.stream.Header(); header == nil {
		_, err = w.stream.Recv()
	}
	return w, err
}

func (w *worker) serve(ctx context.Context) error {
	ctx, fail := context.WithCancelCause(ctx)
	tasks := make(chan task, 1024)
	go func() { fail(w.listen(ctx, tasks)) }()
	for {
		select {
		case t := <-tasks:
			if err := w.perform(ctx, t); err != nil {
				return err
			}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (w *worker) listen(ctx context.Context, tasks chan<- task) error {
	for {
		order, err := w.stream.Recv()
		if err != nil {
			return err
		}
		t := task{Task: order.GetTask(), received: time.Now()}
		if t.Task == nil {
			if withdraw, ok := w.withdraws.Load(order.GetWithdraw()); ok {
				withdraw.(context.CancelFunc)()
			}
			continue
		}
		if int(t.Step) >= len(w.Steps) || w.Steps[t.Step].Input != t.GetStage().GetSize() {
			return fmt.Errorf("stage %d is not the recording's; if the engine has changed, record again", t.Step+1)
		}
		w.mu.Lock()
		if window := &w.windows[t.Step]; window.from.IsZero() {
			window.from = time.Now()
		}
		w.mu.Unlock()
		var withdraw context.CancelFunc
		t.ctx, withdraw = context.WithCancel(ctx)
		w.withdraws.Store(t.Id, withdraw)
		tasks <- t
	}
}

// perform does not let a withdrawal interrupt the loading of a job or a stage.
func (w *worker) perform(ctx context.Context, t task) error {
	if t.ctx.Err() != nil {
		return nil
	}
	ahead, s := time.Since(t.received), &w.Steps[t.Step]
	if w.machine.opened <= int(t.Step) {
		if err := errors.Join(w.fetchInput(ctx, t), w.pay(ctx, ctx, t, w.machine.open(int(t.Step)))); err != nil {
			return err
		}
		ahead = 0
	}
	recorded := &s.Tiles[t.Tile]
	if t.ctx.Err() != nil {
		return nil
	}
	if err := w.pay(ctx, t.ctx, t, w.machine.run(s, recorded, ahead)); err != nil || t.ctx.Err() != nil {
		return err
	}
	for _, place := range recorded.Puts {
		if err := w.call(func() error { return w.deposit(ctx, t, w.Blocks[place].Ref) }); err != nil {
			return err
		}
	}
	output := recorded.Output
	w.spend(ctx, transfer, time.Until(w.in.carry(int64(len(output)), w.link)))
	w.mu.Lock()
	if !w.reported[t.Step][t.Tile] {
		w.reported[t.Step][t.Tile], w.windows[t.Step].to = true, time.Now()
	}
	w.mu.Unlock()
	err := wire.Send(output, func(chunk []byte) error {
		return w.stream.Send(&pb.WorkRequest{Part: &pb.WorkRequest_Chunk{Chunk: chunk}})
	})
	return errors.Join(err, w.stream.Send(&pb.WorkRequest{Part: &pb.WorkRequest_Report{Report: &pb.Report{Task: t.Id}}}))
}

// pay asks where the blocks are that the machine has fetched, and then waits out a cost unless it is interrupted.
func (w *worker) pay(ctx, interrupt context.Context, t task, c cost) error {
	for places := range slices.Chunk(w.machine.fetched, wire.MostLocated) {
		request := &pb.LocateRequest{Job: t.GetJob()}
		for _, place := range places {
			request.Sha256 = append(request.Sha256, w.Blocks[place].Sum[:])
		}
		if err := w.call(func() error { _, err := w.tiles.Locate(ctx, request); return err }); err != nil {
			return err
		}
	}
	w.machine.fetched = nil
	for _, on := range []cause{transfer, setUp, streaming, computing} {
		w.spend(interrupt, on, c[on])
	}
	return nil
}

// call logs the time of a real call. It is no error that the stage or the job has ended meanwhile.
func (w *worker) call(do func() error) error {
	from, err := time.Now(), do()
	if w.log = append(w.log, activity{span{from, time.Now()}, transfer}); status.Code(err) == codes.NotFound {
		return nil
	}
	return err
}

func (w *worker) deposit(ctx context.Context, t task, ref blocks.Ref) error {
	stream, err := w.tiles.Write(ctx)
	if err != nil {
		return err
	}
	_ = stream.Send(&pb.WriteRequest{Part: &pb.WriteRequest_Deposit{Deposit: &pb.Deposit{Job: t.GetJob(), Block: wire.BlobOf(ref), Instance: w.instance, WantUrl: true}}})
	_, err = stream.CloseAndRecv()
	return err
}

// fetchInput waits until a stage's input can begin to arrive. The first worker to need it asks the
// coordinator where it is. One in the store has crossed the coordinator's link once, and
// any other crosses it for each worker.
func (w *worker) fetchInput(ctx context.Context, t task) error {
	blob := t.GetStage()
	w.mu.Lock()
	source := w.sources[blob.GetSha256()]
	if source == nil {
		source = sync.OnceValues(func() (bool, error) { return w.stored(ctx, t) })
		w.sources[blob.GetSha256()] = source
	}
	w.mu.Unlock()
	return w.call(func() error {
		stored, err := source()
		if !stored {
			sleep(ctx, time.Until(w.out.carry(blob.GetSize(), w.link))-seconds(float64(blob.GetSize())/w.link))
		}
		return err
	})
}

func (w *worker) stored(ctx context.Context, t task) (stored bool, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := w.tiles.Read(ctx, &pb.ReadRequest{Job: t.GetJob(), Sha256: t.GetStage().GetSha256(), AcceptUrl: true})
	if err != nil {
		return false, err
	}
	first, err := stream.Recv()
	if stored = first.GetUrl() != ""; stored {
		sleep(ctx, time.Until(w.out.carry(t.GetStage().GetSize(), w.link)))
	}
	return stored, err
}

// spend waits for so long, or until ctx ends.
func (w *worker) spend(ctx context.Context, on cause, duration time.Duration) {
	if duration <= 0 {
		return
	}
	from := time.Now()
	sleep(ctx, duration-w.ahead)
	w.ahead = min(max(w.ahead+time.Since(from)-duration, 0), timerGrain)
	w.log = append(w.log, activity{span{from, time.Now()}, on})
}

func sleep(ctx context.Context, duration time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, duration)
	defer cancel()
	<-ctx.Done()
}
