package plearnctl

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/plearn/plearn/internal/base/words"
	"github.com/plearn/plearn/internal/cohort/source"
	"github.com/plearn/plearn/internal/cohort/study"
	"github.com/plearn/plearn/internal/view/report"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/read"
	"github.com/plearn/plearn/pkg/dataset/replicates"
	"github.com/plearn/plearn/pkg/plearn"
	"github.com/plearn/plearn/pkg/result"
)

func replicateCommand(link source.Link) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replicate DIR [TABLE | study.yaml] --out DIR2",
		Short: "Test a result's edges in another cohort",
		Long: `Test the edges of the result in DIR in another cohort, given the blankets that they were found with
and that cohort's own adjustment. DIR2 is a copy of the result, with ` + result.ReplicationFile + ` added.
The method's flags default to those of the result's run.

` + inputsHelp,
		Example: `  plearnctl replicate tcga --expression metabric.tsv --out checked
  plearnctl replicate result other.csv --out checked`,
		Args: takes(cobra.RangeArgs(1, 2), "name a result folder, then the other cohort's table or study.yaml"),
	}
	flags := study.AddSomeFlags(cmd.Flags(), []string{study.GroupMachine, study.GroupInputs, study.GroupRemote, "fdr", "factors", "transform", "min-carriers", "max-missing"})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r, origin, err := result.Read(args[0])
		if err != nil {
			return err
		}
		settings, err := flags.Over(study.Settings{Options: r.OptionsToRepeat(), Inputs: read.DefaultInputs()}, args[1:])
		if err != nil {
			return err
		}
		settings.Earlier = origin.Report.Choices
		settings.Method = r.Options.Method
		settings.Options = settings.ForAnotherCohort()
		// The other cohort's study.yaml may name the folder of that cohort's own result.
		if run, err := result.ReadRun(settings.Out); err == nil && run.Replication == nil && !cmd.Flags().Changed("out") {
			return &dataset.InputError{File: settings.Out, Problem: "the study names this folder, which holds a result of its own", Remedy: "name another with --out"}
		}
		attached, err := result.Attached(args[0], r)
		if err == nil {
			err = claim(cmd, settings.Out)
		}
		if err != nil {
			return err
		}
		defer settings.Use()()
		if err := replicateIn(cmd, newSession(cmd, link, settings), r, &origin); err != nil {
			return err
		}
		if shared := r.Replication.SharedPatients; shared != nil && *shared > 0 {
			fmt.Fprintln(cmd.ErrOrStderr(), "Warning:", r.Replication.Notes[0])
		}
		attached = slices.DeleteFunc(attached, func(file result.File) bool { return file.Name == report.File })
		if err := report.Save(cmd.Context(), settings.Out, r, origin, attached...); err != nil {
			return err
		}
		a := replicated{settings.Out, len(r.Edges), r.Replication}
		return answer(cmd, a, a.write)
	}
	return cmd
}

// replicateIn adds the session's cohort to a result and its source.
func replicateIn(cmd *cobra.Command, session *study.Session, r *plearn.Result, origin *result.Source) error {
	defer session.Display.Close()
	loaded, there, err := session.Read(cmd.Context())
	if err != nil {
		return err
	}
	if r.Replication, err = session.Replicate(cmd.Context(), r, loaded.Data); err != nil {
		return err
	}
	origin.There, r.Replication.Notes = &there, slices.Concat(there.Report.Notes, r.Replication.Notes)
	if first := study.AtHand(cmd.Context(), *origin, session.Display); first != nil {
		r.Replication.NoteShared(replicates.Shared(loaded.Data, first.Data))
	}
	return cmd.Context().Err()
}

// replicated is the answer of replicate.
type replicated struct {
	Out   string `json:"out"`
	Edges int    `json:"edges"`
	*plearn.Replication
}

func (a replicated) write(w io.Writer) {
	fmt.Fprintf(w, "Other cohort\t%s, with %s of the result's variables\n", words.Counted(a.Samples, "sample"), words.Comma(a.Variables))
	fmt.Fprintf(w, "Edges\t%s, of which it measures %s\n", words.Comma(a.Edges), words.Comma(a.Measured))
	fmt.Fprintf(w, "Replicated\t%s at a false discovery rate of %v: %.0f%% of those, where power would give %.0f%%\n", words.Comma(a.Replicated), a.FDR, 100*a.Share, 100*a.Expected)
	fmt.Fprintf(w, "Contradicted\t%s\nToo little power\t%s\n", words.Comma(a.Contradicted), words.Comma(a.Measured-a.Replicated-a.Contradicted))
	if a.SharedPatients == nil {
		fmt.Fprintln(w, "Shared patients\tnot checked: the first cohort's inputs have moved or changed")
	} else {
		fmt.Fprintf(w, "Shared patients\t%s\n", words.Comma(*a.SharedPatients))
	}
	for _, file := range [][2]string{{"Table", result.ReplicationFile}, {"Report", report.File}} {
		fmt.Fprintf(w, "%s\t%s\n", file[0], words.Printable(shortPath(filepath.Join(a.Out, file[1]))))
	}
	writeNotes(w, a.Notes)
}
