package study

import (
	"fmt"
	"strings"

	"github.com/plearn/plearn/internal/base/words"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/dataset/read"
	"github.com/plearn/plearn/pkg/dataset/replicates"
)

// mergeReplicates does what a job would do anyway, but here, where the samples
// can be named and where every command that reads the study sees the same ones.
func mergeReplicates(loaded *read.Study) error {
	data, groups := replicates.MergeInPlace(loaded.Data)
	loaded.Report.MergedSamples = groups.IDs(loaded.Data.Samples)
	loaded.Data, loaded.Report.Notes = data, append(loaded.Report.Notes, groups.Notes()...)
	if groups == nil || len(data.Samples) >= prepare.MinSamples {
		return nil
	}
	return &dataset.InputError{
		Problem: fmt.Sprintf("too few independent samples: there are %d once the replicates are merged (%s), and at least %d are needed",
			len(data.Samples), NameMerged(loaded.Report.MergedSamples, 2), prepare.MinSamples),
		Remedy: "add samples of other patients",
	}
}

// NameMerged spells the first few groups of merged samples, for a terminal.
func NameMerged(groups [][]string, few int) string {
	var names []string
	for _, ids := range groups {
		names = append(names, strings.Join(ids, " + "))
	}
	return words.SomeOf(names, few)
}
