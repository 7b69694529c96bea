package history

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/plearn/plearn/internal/base/words"
	"github.com/plearn/plearn/internal/cohort/study"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn"
	"github.com/plearn/plearn/pkg/result"
)

// Side is one of two analyses that are compared.
type Side struct {
	Result *plearn.Result
	Source result.Source
}

// Verdicts sorts the edges that only one of two networks has, strongest first.
type Verdicts struct {
	// Real edges are contradicted by the other side, at its false discovery rate, and are beyond chance on their own.
	Real [][2]string `json:"real"`
	// Threshold edges are not: they may be as strong on both sides.
	Threshold [][2]string `json:"threshold"`
	// NotMeasured edges have an end that the other side lacks.
	NotMeasured [][2]string `json:"not_measured"`
	// Tested is false if the other side's data were not at hand. Its result alone shows only the largest changes.
	Tested bool `json:"tested_in_data"`
}

// EdgeChanges tells the real changes between two networks from edges that only crossed the threshold.
type EdgeChanges struct {
	Gained Verdicts `json:"gained"`
	Lost   Verdicts `json:"lost"`
	// Reversed edges are in both networks, with opposite signs.
	Reversed [][2]string `json:"reversed"`
}

// JudgeEdges tests each side's edges in the other's data, as replicate does. It reads those
// again, one side at a time, so that it needs no more memory than a run.
func JudgeEdges(ctx context.Context, machine study.Machine, display study.Display, now, old Side) (c *EdgeChanges, err error) {
	c = new(EdgeChanges)
	if c.Lost, _, err = judge(ctx, machine, display, old.Result, now); err == nil {
		c.Gained, c.Reversed, err = judge(ctx, machine, display, now.Result, old)
	}
	return c, err
}

func judge(ctx context.Context, machine study.Machine, display study.Display, r *plearn.Result, other Side) (v Verdicts, reversed [][2]string, err error) {
	names, theirs := r.EdgeNames(), map[[2]string]float64{}
	for i, edge := range other.Result.EdgeNames() {
		theirs[edge] = other.Result.Edges[i].Effect
	}
	v, reversed = Verdicts{Real: [][2]string{}, Threshold: [][2]string{}, NotMeasured: [][2]string{}}, [][2]string{}
	var rep *plearn.Replication
	if loaded := study.AtHand(ctx, other.Source, display); loaded != nil {
		session := study.Session{Settings: study.Settings{Machine: machine, Options: other.Result.OptionsToRepeat()}, Display: display}
		// Data that share no variable with the result still leave the two results to compare.
		rep, err = session.Replicate(ctx, r, loaded.Data)
		if _, unusable := errors.AsType[*dataset.InputError](err); err != nil && !unusable {
			return v, nil, err
		}
		if err == nil { // otherwise the work may have been given up, and still read the data
			loaded.Free()
		}
	}
	if v.Tested = rep != nil; !v.Tested {
		rep = r.Against(other.Result)
	}
	// The other side also contradicts a false edge, though nothing has changed.
	beyondChance := math.Log(r.Options.FDR / float64(pairs.Count(int32(r.Variables))))
	for i, e := range rep.Edges {
		switch effect, shared := theirs[names[i]]; {
		case shared && effect*e.Effect < 0 && e.Verdict == plearn.Contradicted:
			reversed = append(reversed, names[i])
		case shared:
		case e.Verdict == plearn.Contradicted && r.Edges[i].LogP <= beyondChance:
			v.Real = append(v.Real, names[i])
		case e.Verdict == plearn.NotMeasured:
			v.NotMeasured = append(v.NotMeasured, names[i])
		default:
			v.Threshold = append(v.Threshold, names[i])
		}
	}
	return v, reversed, ctx.Err()
}

// Write lists the first few real changes, and counts the rest, with tabs between its columns.
func (c *EdgeChanges) Write(w io.Writer) {
	fmt.Fprintf(w, "Real changes\t%s gained, %s lost, %s reversed in sign\n", words.Comma(len(c.Gained.Real)), words.Comma(len(c.Lost.Real)), words.Comma(len(c.Reversed)))
	for i, edges := range [][][2]string{c.Gained.Real, c.Lost.Real, c.Reversed} {
		for _, edge := range edges[:min(len(edges), changesShown)] {
			fmt.Fprintf(w, "\t%s %s\n", []string{"+", "-", "±"}[i], edgeName(edge))
		}
	}
	fmt.Fprintf(w, "Only crossed the threshold\t%s gained, %s lost\n", words.Comma(len(c.Gained.Threshold)), words.Comma(len(c.Lost.Threshold)))
	if gained, lost := len(c.Gained.NotMeasured), len(c.Lost.NotMeasured); gained+lost > 0 {
		fmt.Fprintf(w, "Came or went with a variable\t%s gained, %s lost\n", words.Comma(gained), words.Comma(lost))
	}
	for i, v := range []Verdicts{c.Gained, c.Lost} {
		if !v.Tested && len(v.Threshold) > 0 {
			fmt.Fprintf(w, "\tthe data that lack the %s edges are not at hand, so only large changes show\n", []string{"gained", "lost"}[i])
		}
	}
}

func edgeName(edge [2]string) string { return words.Printable(edge[0] + " ~ " + edge[1]) }
