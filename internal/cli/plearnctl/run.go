package plearnctl

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/version"
	"github.com/plearn/plearn/internal/base/words"
	"github.com/plearn/plearn/internal/cohort/source"
	"github.com/plearn/plearn/internal/cohort/study"
	"github.com/plearn/plearn/internal/view/report"
	"github.com/plearn/plearn/pkg/plearn"
	"github.com/plearn/plearn/pkg/result"
)

func runCommand(link source.Link) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [TABLE | study.yaml] --out DIR",
		Short: "Learn a network on this machine",
		Long:  "Learn a network on this machine, and write it to a folder.\n\n" + inputsHelp,
		Example: `  plearnctl run table.csv --out result
  plearnctl run --expression rna.tsv --mutations calls.maf --out result
  plearnctl run study.yaml --fdr 0.01 --out strict`,
	}
	flags := study.AddFlags(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		settings, err := flags.Settings(args)
		if err != nil {
			return err
		}
		learnt, source, err := learn(cmd, link, settings)
		if err != nil {
			return err
		}
		return finish(cmd, settings.Out, learnt, source)
	}
	return cmd
}

// learn does a run on this machine, short of writing its result.
func learn(cmd *cobra.Command, link source.Link, settings study.Settings) (*plearn.Result, result.Source, error) {
	if err := claim(cmd, settings.Out); err != nil {
		return nil, result.Source{}, err
	}
	defer settings.Use()()
	fmt.Fprintf(cmd.ErrOrStderr(), "plearn %s, %s kernels, %s\n", version.String(), kernel.Name(), words.Counted(settings.Threads, "thread"))
	session := newSession(cmd, link, settings)
	defer session.Display.Close()
	loaded, source, err := session.Read(cmd.Context())
	if err != nil {
		return nil, source, err
	}
	return session.Learn(cmd.Context(), loaded, source)
}

// finish writes a result's folder and prints its summary.
func finish(cmd *cobra.Command, dir string, learnt *plearn.Result, source result.Source) error {
	start := time.Now()
	if err := report.Save(cmd.Context(), dir, learnt, source); err != nil {
		return err
	}
	s := summarize(dir, learnt, source)
	s.Seconds += time.Since(start).Seconds()
	return answer(cmd, s, s.write)
}
