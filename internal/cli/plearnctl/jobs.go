package plearnctl

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/plearn/plearn/internal/base/words"
	"github.com/plearn/plearn/internal/cluster/client"
	"github.com/plearn/plearn/pkg/dataset"
	pb "github.com/plearn/plearn/proto/plearn/v1"
)

// jobView is a job as the commands print it.
type jobView struct {
	ID        string    `json:"id"`
	State     string    `json:"state"`
	Reason    string    `json:"reason,omitempty"`
	User      string    `json:"user"`
	Groups    []string  `json:"shared_with,omitempty"`
	Samples   int       `json:"samples"`
	Variables int       `json:"variables"`
	Method    string    `json:"method"`
	Submitted time.Time `json:"submitted"`
	Ended     time.Time `json:"ended,omitzero"`
	Stage     string    `json:"stage,omitempty"`
	Done      int       `json:"done"`
	Tiles     int       `json:"tiles"`
	Fraction  float64   `json:"fraction"`
}

func viewOf(job *pb.Job) jobView {
	p := job.GetProgress()
	view := jobView{
		ID: job.GetId(), State: job.GetState().Word(), Reason: job.GetReason(), User: job.GetUser(), Groups: job.GetGroups(),
		Samples: int(job.GetSamples()), Variables: int(job.GetVariables()), Method: job.GetMethod(), Submitted: job.GetSubmitted().AsTime(),
		Stage: p.GetStage(), Done: int(p.GetDone()), Tiles: int(p.GetTiles()), Fraction: p.GetFraction(),
	}
	if job.GetEnded() != nil {
		view.Ended = job.GetEnded().AsTime()
	}
	if job.GetState() == pb.State_STATE_SUCCEEDED {
		view.Fraction = 1
	}
	return view
}

// detail is what there is to say besides the state.
func (v jobView) detail() string {
	if v.Reason != "" || v.Stage == "" {
		return words.Printable(v.Reason)
	}
	return fmt.Sprintf("%d%%, %s %d/%d", int(100*v.Fraction), v.Stage, v.Done, v.Tiles)
}

func (v jobView) size() string { return words.Comma(v.Samples) + " × " + words.Comma(v.Variables) }

func (v jobView) write(w io.Writer) {
	fmt.Fprintf(w, "Job\t%s\nState\t%s", v.ID, v.State)
	if detail := v.detail(); detail != "" {
		fmt.Fprintf(w, " (%s)", detail)
	}
	fmt.Fprintf(w, "\nStudy\t%s, method %s\nSubmitted\t%s by %s\n", v.size(), v.Method, localTime(v.Submitted), v.User)
	if len(v.Groups) > 0 {
		fmt.Fprintf(w, "Shared with\t%s\n", strings.Join(v.Groups, ", "))
	}
	if !v.Ended.IsZero() {
		fmt.Fprintf(w, "Ended\t%s, after %s\n", localTime(v.Ended), words.Duration(v.Ended.Sub(v.Submitted).Seconds()))
	}
}

func localTime(t time.Time) string { return t.Local().Format(time.DateTime) }

func listCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List your jobs on a cluster, and those shared with you", Args: cobra.NoArgs}
	return onCluster(cmd, func(cluster *client.Client, _ []string) error {
		jobs, err := cluster.List(cmd.Context())
		if err != nil {
			return err
		}
		views := make([]jobView, len(jobs))
		for i, job := range jobs {
			views[i] = viewOf(job)
		}
		return answer(cmd, views, func(w io.Writer) {
			fmt.Fprintln(w, "JOB\tUSER\tSUBMITTED\tSIZE\tSTATE\tDETAIL")
			for _, v := range views {
				fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%s\n", v.ID, v.User, localTime(v.Submitted), v.size(), v.State, v.detail())
			}
		})
	})
}

// jobCommand does something to one job, and prints the job as it then is.
func jobCommand(use, short string, do func(*client.Client, context.Context, string) (*pb.Job, error)) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(1)}
	return onCluster(cmd, func(cluster *client.Client, args []string) error {
		job, err := do(cluster, cmd.Context(), args[0])
		if err != nil {
			return err
		}
		view := viewOf(job)
		return answer(cmd, view, view.write)
	})
}

func deleteCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "delete JOB...", Short: "Stop jobs, and remove them and their results from the cluster", Args: cobra.MinimumNArgs(1)}
	return onCluster(cmd, func(cluster *client.Client, args []string) (err error) {
		deleted := []string{}
		for _, id := range args {
			fault := cluster.Delete(cmd.Context(), id)
			if err = errors.Join(err, fault); fault == nil {
				deleted = append(deleted, id)
			} else if _, unknown := errors.AsType[*dataset.InputError](fault); !unknown {
				break // the cluster would fail the rest too
			}
		}
		return errors.Join(err, answer(cmd, map[string][]string{"deleted": deleted}, func(w io.Writer) {
			for _, id := range deleted {
				fmt.Fprintln(w, "Deleted", id)
			}
		}))
	})
}

func logsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "logs JOB", Short: "Print what has happened to a job; in JSON, one object a line", Args: cobra.ExactArgs(1)}
	follow := cmd.Flags().BoolP("follow", "f", false, "go on until the job ends")
	return onCluster(cmd, func(cluster *client.Client, args []string) error {
		out := cmd.OutOrStdout()
		return cluster.Logs(cmd.Context(), args[0], *follow, func(event *pb.Event) {
			line := localTime(event.GetTime().AsTime()) + "  " + words.Printable(event.GetMessage())
			if wantsJSON(cmd) {
				object, _ := json.Marshal(map[string]any{"time": event.GetTime().AsTime(), "message": event.GetMessage()})
				line = string(object)
			}
			fmt.Fprintln(out, line)
		})
	})
}

func workersCommand() *cobra.Command {
	type workerView struct {
		ID       string    `json:"id"`
		State    string    `json:"state"`
		Threads  int32     `json:"threads"`
		Memory   int64     `json:"memory"`
		Room     int64     `json:"room"`
		Tiles    int32     `json:"tiles"`
		Finished int64     `json:"finished"`
		Joined   time.Time `json:"joined"`
	}
	cmd := &cobra.Command{Use: "workers", Short: "List a cluster's workers", Args: cobra.NoArgs}
	return onCluster(cmd, func(cluster *client.Client, _ []string) error {
		workers, err := cluster.Workers(cmd.Context())
		if err != nil {
			return err
		}
		views := make([]workerView, len(workers))
		for i, w := range workers {
			views[i] = workerView{w.GetId(), "idle", w.GetThreads(), w.GetMemory(), w.GetRoom(), w.GetTiles(), w.GetFinished(), w.GetJoined().AsTime()}
			if w.GetDraining() {
				views[i].State = "draining"
			} else if w.GetTiles() > 0 {
				views[i].State = "busy"
			}
		}
		return answer(cmd, views, func(w io.Writer) {
			fmt.Fprintln(w, "WORKER\tSTATE\tTHREADS\tTILES\tFINISHED\tJOINED\tMEMORY\tROOM")
			for _, v := range views {
				fmt.Fprintf(w, "%s\t%s\t%d\t%d\t%d\t%s\t%s\t%s\n", v.ID, v.State, v.Threads, v.Tiles, v.Finished, localTime(v.Joined), words.Bytes(v.Memory), words.Bytes(v.Room))
			}
		})
	})
}
