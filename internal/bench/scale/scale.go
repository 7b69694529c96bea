// Package scale measures how a cluster grows: it records a job on one core, and
// has simulated workers replay it to a real coordinator.
package scale

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/spf13/cobra"
)

type settings struct {
	samples, variables             int
	timed                          int // tiles of each pass over all pairs
	recording                      string
	workers                        []int
	times                          int // as many variables to predict for, or 0 to replay
	gigabits, megabytes, gibibytes float64
}

// Command returns plearnscale.
func Command() *cobra.Command {
	var s settings
	cmd := &cobra.Command{
		Use:   "plearnscale",
		Short: "Time a real coordinator with simulated workers",
		Long: `Record the times and outputs of a simulated genome's tiles on one core, and then have
simulated one-thread workers replay them to a real coordinator.`,
		Args: cobra.NoArgs, SilenceUsage: true,
		RunE: func(cmd *cobra.Command, _ []string) error { return s.measure(cmd.Context(), cmd.OutOrStdout()) },
	}
	flags := cmd.Flags()
	flags.IntVarP(&s.samples, "samples", "n", 287, "samples of the study")
	flags.IntVarP(&s.variables, "variables", "p", 1_000_000, "variables of the study")
	flags.IntVar(&s.timed, "timed", 12, "tiles that really run in each pass over all pairs")
	flags.StringVar(&s.recording, "recording", "", "`file` to keep the recording in; one that exists is replayed, whatever the flags above")
	flags.IntSliceVar(&s.workers, "workers", []int{100, 1000}, "numbers of workers, or 0 to record only")
	flags.Float64Var(&s.gigabits, "link", 10, "gigabits a second of each machine's link, each way")
	flags.Float64Var(&s.megabytes, "disk", 1000, "megabytes a second of each worker's disk")
	flags.Float64Var(&s.gibibytes, "memory", 8, "gibibytes of each worker's memory")
	flags.IntVar(&s.times, "predict", 0, "start no coordinator, and predict for so many `times` the recording's variables")
	cmd.AddCommand(coordinatorCommand())
	return cmd
}

func (s settings) measure(ctx context.Context, out io.Writer) error {
	if s.timed < 1 || s.times < 0 || !(min(s.gigabits, s.megabytes, s.gibibytes) > 0) {
		return errors.New("--timed, --predict, --link, --disk and --memory must be above 0")
	}
	r, err := load(s.recording)
	if errors.Is(err, fs.ErrNotExist) {
		if r, err = record(ctx, s); err == nil && s.recording != "" {
			err = r.save(s.recording)
		}
	}
	if err != nil {
		return err
	}
	if s.times > 1 {
		r = r.extrapolate(s.times)
	}
	r.write(out)
	for _, workers := range s.workers {
		if h := s.hardware(); workers > 0 && s.times > 0 {
			r.predict(h, workers).write(out, h, "predicted")
		} else if workers > 0 {
			measured, err := replay(ctx, r, h, workers)
			if err != nil {
				return fmt.Errorf("%d workers: %w", workers, err)
			}
			measured.write(out, h, "replayed")
		}
	}
	return nil
}

func (s settings) hardware() hardware {
	return hardware{link: s.gigabits * 1e9 / 8, disk: s.megabytes * 1e6, memory: int64(s.gibibytes * (1 << 30))}
}
