package coordinator

import (
	"context"
	"errors"
	"sync"
	"time"

	"google.golang.org/grpc/status"

	"github.com/plearn/plearn/coordinator/scheduler"
	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/internal/cluster/retry"
	"github.com/plearn/plearn/internal/cluster/store"
	"github.com/plearn/plearn/internal/cluster/wire"
	"github.com/plearn/plearn/pkg/plearn"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

// run is one leader's attempt at a job, and the job's plearn.Executor.
type run struct {
	leader      *leader
	job         *job
	record      *pb.Record // for the fields that never change
	data        *pb.Blob
	objects     *store.Store
	checkpoints *checkpoints
	blocks      *shelf
	stop        context.CancelFunc
	returned    chan struct{}
	steps       int // stages begun

	// These need leader.mu.
	options      heldBlob
	stage        *openStage // nil between stages
	progress     *pb.Progress
	storeTrouble string
}

// heldBlob is a blob that workers read from the leader's memory.
type heldBlob struct {
	blob    *pb.Blob
	content []byte
}

func hold(content []byte) heldBlob { return heldBlob{wire.Describe(content), content} }

// openStage is a stage whose tiles are with the scheduler.
type openStage struct {
	name     string
	step     int
	inputs   heldBlob
	outputs  chan tileOutput // with room for every tile
	possible func(tile int, output plearn.Output) bool
	// share returns once the inputs are in the store. It is nil unless that pays.
	share func() error
}

type tileOutput struct {
	tile    int
	worker  string
	output  plearn.Output
	encoded []byte
	err     error // the stage has failed
}

// start runs a job in the background. It needs mu.
func (l *leader) start(j *job) {
	ctx, stop := context.WithCancel(l.ctx)
	r := &run{
		leader: l, job: j, record: j.record, data: j.record.GetData(), objects: l.objectsOf(j.record.GetStorage()),
		stop: stop, returned: make(chan struct{}),
	}
	r.checkpoints = &checkpoints{objects: r.objects, log: l.Log.With("job", j.id, "owner", j.user())}
	r.blocks, j.run = newShelf(ctx, r), r
	prepared := j.prepared
	l.tasks.Go(func() {
		var saving sync.WaitGroup
		saving.Go(func() { r.keepSaving(ctx) })
		result, err := r.learn(ctx, prepared)
		if err == nil {
			_ = l.end(j, pb.State_STATE_SUCCEEDED, "", result, deed{})
		} else if ctx.Err() == nil {
			_ = l.end(j, pb.State_STATE_FAILED, err.Error(), nil, deed{})
		}
		stop()
		saving.Wait()
		l.locked(func() { l.release(j) })
		close(r.returned)
		_ = l.sweep(j.storages...)
	})
}

// learn runs the engine's driver, and stores its result. Given no prepared
// job, it reads the data and any checkpoints from the store.
func (r *run) learn(ctx context.Context, prepared *plearn.Job) (_ *pb.Blob, err error) {
	defer parallel.Recover(&err)
	l := r.leader
	var study *pb.Study
	if err := r.persist(ctx, func() (err error) { study, err = l.readStudy(ctx, r.record); return err }); err != nil {
		return nil, err
	}
	l.locked(func() { r.options = hold(study.GetOptions()) })
	if prepared == nil {
		if err := r.findCheckpoints(ctx); err != nil {
			return nil, err
		}
		finish, err := r.beginAttempt(ctx)
		if err != nil {
			return nil, err
		}
		defer finish()
		if prepared, err = r.restore(ctx, study); err != nil {
			return nil, err
		}
	}
	result, err := prepared.Learn(ctx, r, func(p plearn.Progress) {
		progress := &pb.Progress{Stage: p.Stage, Done: int32(p.Done), Tiles: int32(p.Tiles), Fraction: p.Fraction}
		l.locked(func() { r.progress = progress })
	})
	if err != nil {
		return nil, err
	}
	encoded, err := wire.ResultPieces(result)
	if err != nil {
		return nil, err
	}
	blob := wire.Describe(encoded...)
	return blob, r.persist(ctx, func() error { return r.objects.Write(ctx, resultObject(blob), encoded...) })
}

func (r *run) findCheckpoints(ctx context.Context) error {
	var discarded bool
	err := r.persist(ctx, func() (err error) { discarded, err = r.checkpoints.find(ctx); return err })
	if err == nil && discarded {
		r.note("the checkpoints of another engine were discarded, for engine %s", engine)
	}
	return err
}

func (r *run) restore(ctx context.Context, study *pb.Study) (*plearn.Job, error) {
	var data []byte
	if err := r.persist(ctx, func() (err error) { data, err = r.leader.read(ctx, dataOf(r.record)); return err }); err != nil {
		return nil, err
	}
	prepared, _, err := wire.DecodeJob(data, study.GetOptions(), r.blocks)
	return prepared, err
}

// Execute replays a stage's saved outputs, and has workers run the rest.
func (r *run) Execute(ctx context.Context, job *plearn.Job, stage plearn.Stage, gather func(int, plearn.Output)) error {
	at := place{Step: r.steps, Stage: stage.Name(), Tiles: stage.Tiles(job)}
	r.steps++
	var saved checkpoint
	if err := r.persist(ctx, func() (err error) { saved, err = r.checkpoints.replay(ctx, at); return err }); err != nil {
		return err
	}
	possible := func(tile int, output plearn.Output) bool { return stage.Possible(job, tile, output) }
	done := make([]bool, at.Tiles)
	for _, s := range saved {
		if output, err := plearn.DecodeOutput(s.Encoded); err == nil && !done[s.Tile] && possible(s.Tile, output) {
			done[s.Tile] = true
			gather(s.Tile, output)
		}
	}
	var missing []int
	for tile := range done {
		if !done[tile] {
			missing = append(missing, tile)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	inputs, err := plearn.EncodeStage(stage)
	if err != nil {
		return err
	}
	open := &openStage{name: at.Stage, step: at.Step, inputs: hold(inputs), outputs: make(chan tileOutput, len(missing)), possible: possible}
	r.note("stage %d, %s: %d of %d tiles to run", at.Step+1, at.Stage, len(missing), at.Tiles)
	defer r.offer(ctx, open)()
	needs := r.blocks.plan(job, stage, missing)
	r.setStage(open, missing, needs)
	defer r.setStage(nil, nil, nil)
	for range missing {
		select {
		case finished := <-open.outputs:
			if finished.err != nil {
				return finished.err
			}
			r.blocks.note(finished.worker, needs[finished.tile]...)
			r.checkpoints.add(at, finished.tile, finished.encoded)
			gather(finished.tile, finished.output)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (r *run) setStage(stage *openStage, tiles []int, needs map[int][]blocks.Ref) {
	l, holders := r.leader, r.blocks.holdersOf(tiles, needs)
	l.locked(func() {
		if r.stage = stage; stage == nil {
			l.scheduler.Close(r.job.name)
		} else {
			l.scheduler.Open(scheduler.Job{Name: r.job.name, User: r.job.user(), Memory: r.record.GetMemory(), TileMemory: r.record.GetTileMemory(), Room: r.record.GetRoom()}, tiles, holders)
		}
		l.plan()
	})
}

func (r *run) note(format string, values ...any) {
	r.leader.locked(func() { r.leader.note(r.job, format, values...) })
}

// keepSaving writes checkpoints and events until ctx ends, and once more if
// the job is to go on under another leader.
func (r *run) keepSaving(ctx context.Context) {
	l := r.leader
	for ticks := time.Tick(l.CheckpointEvery); ctx.Err() == nil; {
		select {
		case <-ticks:
			_ = r.persist(ctx, func() error { return r.checkpoints.save(ctx) })
			l.saveEvents(r.job)
		case <-ctx.Done():
		}
	}
	select {
	case <-r.job.ended:
	default:
		// Outputs are the same under any leader, so this needs no fence.
		ctx, cancel := context.WithTimeout(context.Background(), lastSaveTimeout)
		defer cancel()
		_ = r.checkpoints.save(ctx)
	}
}

// persist repeats a request for as long as the store fails.
func (r *run) persist(ctx context.Context, request func() error) error {
	failed := false
	for range retry.Tries(ctx) {
		err := request()
		if err == nil && failed {
			r.setStoreTrouble(nil)
		}
		if err == nil || errors.Is(err, errLost) || ctx.Err() != nil {
			return err
		}
		r.setStoreTrouble(r.leader.storeFailed(err))
		failed = true
	}
	return ctx.Err()
}

func (r *run) setStoreTrouble(err error) {
	trouble := brief(status.Convert(err).Message())
	r.leader.locked(func() {
		if trouble != "" && r.storeTrouble == "" {
			r.leader.note(r.job, "%s", trouble)
		}
		r.storeTrouble = trouble
	})
}
