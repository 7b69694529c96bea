package plearnctl

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path"

	"github.com/spf13/cobra"

	"github.com/plearn/plearn/internal/base/words"
	"github.com/plearn/plearn/internal/cli/progress"
	"github.com/plearn/plearn/internal/cluster/client"
	"github.com/plearn/plearn/internal/cluster/wire"
	"github.com/plearn/plearn/internal/cohort/source"
	"github.com/plearn/plearn/internal/cohort/study"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/read"
	"github.com/plearn/plearn/pkg/plearn"
	"github.com/plearn/plearn/pkg/result"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

func submitCommand(link source.Link) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "submit [TABLE | study.yaml] --out DIR",
		Short: "Learn a network on a cluster",
		Long: `Read a study here, learn its network on a cluster, and write what "run" would have.
Once the job is accepted it needs nothing from this machine, and Ctrl-C leaves it running.
--threads and --max-memory apply to the reading.

` + inputsHelp,
		Example: `  plearnctl submit table.csv --out result
  plearnctl submit study.yaml --detach --id brca && plearnctl fetch brca --wait --out result`,
	}
	detach := cmd.Flags().Bool("detach", false, "print the job's id, and do not wait for it")
	id := cmd.Flags().String("id", "", "`name` for the job; submitting it again with the same data and options makes no second job (default random)")
	var flags *study.Flags
	onCluster(cmd, func(cluster *client.Client, args []string) error {
		settings, err := flags.Settings(args)
		if err == nil && !*detach {
			err = claim(cmd, settings.Out)
		}
		if err != nil {
			return err
		}
		job, err := upload(cmd, link, cluster, cmp.Or(*id, client.NewID()), settings)
		if err != nil {
			return err
		}
		if err := unsuccessful(job); job.GetEnded() != nil && err != nil {
			return fmt.Errorf("nothing was submitted, since %w; to run it again, delete it or choose another --id", err)
		}
		if job.GetReason() != "" && *detach {
			fmt.Fprintf(cmd.ErrOrStderr(), "%s: %s\n", job.GetState().Word(), words.Printable(job.GetReason()))
		}
		news := "Submitted " + job.GetId()
		if job.GetEnded() != nil {
			news = "Job " + job.GetId() + " has succeeded already"
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "%s. To get its result at any time: plearnctl fetch %s --wait --out %s\n", news, job.GetId(), cmp.Or(shortPath(settings.Out), "DIR"))
		if *detach {
			return answer(cmd, viewOf(job), func(w io.Writer) { fmt.Fprintln(w, job.GetId()) })
		}
		learnt, source, err := await(cmd, cluster.Persistent(), job.Name())
		if err != nil {
			return err
		}
		return finish(cmd, settings.Out, learnt, source)
	})
	flags = study.AddJobFlags(cmd.Flags())
	return cmd
}

// upload reads a study and submits it.
func upload(cmd *cobra.Command, link source.Link, cluster *client.Client, id string, settings study.Settings) (*pb.Job, error) {
	defer settings.Use()()
	session := newSession(cmd, link, settings)
	defer session.Display.Close()
	loaded, source, err := session.Read(cmd.Context())
	if err != nil {
		return nil, err
	}
	job, err := send(cmd.Context(), cluster, id, session, loaded.Data, source)
	if err == nil { // otherwise the upload may still be reading
		loaded.Free()
	}
	return job, err
}

func send(ctx context.Context, cluster *client.Client, id string, session *study.Session, data *dataset.Dataset, source result.Source) (*pb.Job, error) {
	provenance, err := json.Marshal(source)
	shared, sharedErr := json.Marshal(study.WithoutPaths(source))
	if err = cmp.Or(err, sharedErr); err != nil {
		return nil, err
	}
	if len(source.MergedSamples) > 0 { // the job's summary cannot name them
		session.Display.Notice("Samples merged as replicates: " + study.NameMerged(source.MergedSamples, namesShown))
	}
	session.Display.Step("uploading")
	return cluster.Submit(ctx, client.Submission{
		ID: id, Groups: session.Share, Data: data, Options: session.Options, Provenance: provenance, SharedProvenance: shared,
		Progress: func(done, blocks int) {
			session.Display.Update(plearn.Progress{Stage: "uploading", Done: done, Tiles: blocks, Fraction: float64(done) / float64(blocks)})
		},
	})
}

func watchCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "watch JOB", Short: "Show a job's progress until it ends; exit 1 unless it succeeds", Args: cobra.ExactArgs(1)}
	return onCluster(cmd, func(cluster *client.Client, args []string) error {
		job, err := follow(cmd, cluster, args[0])
		if err != nil {
			return err
		}
		view := viewOf(job)
		return cmp.Or(answer(cmd, view, view.write), unsuccessful(job))
	})
}

// follow shows a job's progress, and returns the job once it has ended.
func follow(cmd *cobra.Command, cluster *client.Client, id string) (*pb.Job, error) {
	display := progress.New(cmd.ErrOrStderr())
	defer display.Close()
	return cluster.Watch(cmd.Context(), id, func(job *pb.Job) {
		switch p := job.GetProgress(); {
		case job.GetEnded() != nil:
		case job.GetReason() != "":
			display.Step("waiting: " + words.Printable(job.GetReason()))
		case p != nil:
			display.Update(plearn.Progress{Stage: p.GetStage(), Done: int(p.GetDone()), Tiles: int(p.GetTiles()), Fraction: p.GetFraction()})
		}
	})
}

func unsuccessful(job *pb.Job) error {
	switch job.GetState() {
	case pb.State_STATE_SUCCEEDED:
		return nil
	case pb.State_STATE_CANCELLED:
		return fmt.Errorf("job %s was cancelled %s", job.GetId(), job.GetReason())
	default:
		return fmt.Errorf("job %s failed: %s", job.GetId(), job.GetReason())
	}
}

func fetchCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "fetch JOB --out DIR", Short: "Write a job's result to a folder", Args: cobra.ExactArgs(1)}
	out := cmd.Flags().StringP("out", "o", "", "`folder` for the result")
	wait := cmd.Flags().Bool("wait", false, "follow the job until it ends")
	return onCluster(cmd, func(cluster *client.Client, args []string) error {
		if err := claim(cmd, *out); err != nil {
			return err
		}
		get := receive
		if *wait {
			get = await
		}
		learnt, source, err := get(cmd, cluster, args[0])
		if err != nil {
			return err
		}
		return finish(cmd, *out, learnt, source)
	})
}

// await follows a job, and downloads its result.
func await(cmd *cobra.Command, cluster *client.Client, id string) (*plearn.Result, result.Source, error) {
	job, err := follow(cmd, cluster, id)
	if err = cmp.Or(err, unsuccessful(job)); err != nil {
		return nil, result.Source{}, err
	}
	return receive(cmd, cluster.Persistent(), job.Name())
}

// receive downloads the result of a job that succeeded.
func receive(cmd *cobra.Command, cluster *client.Client, id string) (_ *plearn.Result, source result.Source, _ error) {
	fetched, err := cluster.Fetch(cmd.Context(), id)
	if err != nil {
		return nil, source, err
	}
	if len(fetched.Provenance) > 0 {
		if err := json.Unmarshal(fetched.Provenance, &source); err != nil {
			return nil, source, fmt.Errorf("job %s was not submitted by plearnctl: %w", id, err)
		}
	}
	source.Job, source.Engine = path.Base(id), fetched.Engine
	if fetched.Engine != wire.Engine() {
		fmt.Fprintf(cmd.ErrOrStderr(), "The cluster ran engine %s and this program has %s, so a run here may differ.\n", words.Printable(fetched.Engine), wire.Engine())
	}
	// The gene sets never go to the cluster, and may be on another machine than this.
	sets, err := read.NamedSets(cmd.Context(), source.Inputs.LabelSets...)
	if err != nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "The modules have no labels, which plearnctl enrich can add: %s\n", words.Printable(err.Error()))
	}
	study.Label(fetched.Result, sets)
	return fetched.Result, source, cmd.Context().Err()
}
