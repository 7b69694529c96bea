package plearn

import (
	"fmt"
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/words"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/glm"
	"github.com/plearn/plearn/pkg/plearn/internal/engine"
	"github.com/plearn/plearn/pkg/plearn/internal/outcome"
	"github.com/plearn/plearn/pkg/survival"
)

const (
	// These keep a result's curves from telling of one patient.
	leastInCurve, leastAtRisk, mostCurveTimes = 10, 5, 12
	// leastEvents is the fewest from which a concordance is given: two for each fold.
	leastEvents = 2 * outcome.Folds
	// driftLevel is the p-value, over the number of variables, at which a note tells of a changing ratio.
	driftLevel = 0.05
)

// addOutcomes describes the outcomes' models in a result that already has their edges.
func (result *Result) addOutcomes(r *engine.Run, models []outcome.Model) {
	for _, m := range models {
		v, node := r.Outcome(m.Node), &result.Nodes[m.Node]
		o := Outcome{
			Name: v.Name, Time: v.Outcome.Time, Event: v.Outcome.Event, Unit: v.Outcome.Unit, Strata: r.Data.Strata,
			Samples: r.Samples - v.Missing, Events: v.Minority, Modelled: m.Samples, Firth: m.Firth, LogPProportional: m.LogPProportional,
		}
		if o.Events >= leastEvents {
			o.Concordance = m.HeldOut.Concordance()
		}
		result.Variables++
		result.Outcomes = append(result.Outcomes, o)
		result.addCurves(v, nil, r.Samples)
		var drifting []string
		for _, t := range m.Terms {
			h := Hazard{Outcome: v.Name, LogP: t.Test.LogP, LogPProportional: t.LogPProportional, Role: RoleUncertain}
			switch {
			case t.Covariate:
				h.Role = RoleCovariate
			case t.Parent:
				h.Role = RoleParent
			case t.SumsUp:
				h.StandIn = "its neighbours"
			case r.Has(t.StandIn):
				h.StandIn = r.Described(t.StandIn).Name
			case t.StandIn >= 0:
				h.StandIn = FactorName(int(t.StandIn-r.Size()) + 1)
			}
			if !hasRareReference(t.Prepared, r.Samples) {
				result.Hazards = append(result.Hazards, h.of(t.Prepared, t.Coefficients, prepare.LeastInLevel)...)
			}
			if !t.Covariate {
				node.Blanket = append(node.Blanket, r.NodeOf[t.Variable])
				result.addCurves(v, t.Prepared, r.Samples)
			}
			if t.LogPProportional < math.Log(driftLevel/float64(len(m.Terms))) {
				drifting = append(drifting, t.Prepared.Name)
			}
		}
		if slices.Sort(node.Blanket); drifting != nil {
			result.Notes = append(result.Notes, fmt.Sprintf("For %s, the hazard ratio of %s changes with time, so it is an average over the follow-up.", v.Name, words.SomeOf(drifting, 4)))
		}
	}
}

// hasRareReference reports whether the level that all others are compared with could tell of one patient.
func hasRareReference(v *prepare.Variable, samples int) bool {
	rest := samples - len(v.Predictor.Missing)
	for _, column := range v.Predictor.Columns {
		rest -= int(kernel.Dot32(column, column))
	}
	return v.Predictor.Discrete && rest < prepare.LeastInLevel
}

// of completes a hazard for each of a variable's ratios that the data determine, and that rests on so many samples.
func (h Hazard) of(v *prepare.Variable, coefficients []glm.Coefficient, least int) (hazards []Hazard) {
	for c, coefficient := range coefficients {
		step, column := float64(v.Scale.High.Predictor-v.Scale.Low.Predictor), v.Predictor.Columns[c]
		if h.Variable, h.Level, h.Reference = v.Name, v.Scale.High.Text(), v.Scale.Low.Text(); v.Predictor.Discrete {
			step, h.Level, h.Reference = 1, v.Scale.Levels[c+1], v.Scale.Levels[0]
		}
		if !math.IsInf(coefficient.StandardError, 1) && (!v.Predictor.Discrete || int(kernel.Dot32(column, column)) >= least) {
			h.Ratio, h.Low, h.High = ratio(coefficient, step)
			hazards = append(hazards, h)
		}
	}
	return hazards
}

// ratio returns the hazard ratio of a step in a predictor, with Wald's interval.
func ratio(c glm.Coefficient, step float64) (estimate, low, high float64) {
	at := func(errors float64) float64 {
		return min(math.Exp(step*(c.Value+errors*c.StandardError)), math.MaxFloat64)
	}
	return at(0), at(-survival.Z95), at(survival.Z95)
}

func (result *Result) addCurves(v, by *prepare.Variable, samples int) {
	all, last := curvesOf(v, nil, samples)[0], 0.0
	for _, step := range all.Curve {
		if step.AtRisk >= leastAtRisk {
			last = step.Time
		}
	}
	point := CurvePoint{Outcome: v.Name}
	if by != nil {
		point.Variable = by.Name
	}
	for _, group := range curvesOf(v, by, samples) {
		for _, time := range survival.RoundTimes(last, mostCurveTimes, v.Outcome.Unit) {
			if at := group.Curve.At(time); at.AtRisk >= leastAtRisk && group.Curve[0].AtRisk >= leastInCurve {
				point.Group, point.Time, point.AtRisk, point.Survival, point.Low, point.High = group.Name, time, at.AtRisk, at.Survival, at.Low, at.High
				result.Curves = append(result.Curves, point)
			}
		}
	}
}

// GroupCurve is the Kaplan-Meier curve of some samples. Its steps are their times.
type GroupCurve struct {
	Name  string
	Curve survival.Curve
}

// curvesOf splits the samples by a variable's levels, or at its quartiles. If by is nil, it keeps them together.
func curvesOf(v, by *prepare.Variable, samples int) (curves []GroupCurve) {
	names, groupOf, missing := []string{"all"}, func(int) int { return 0 }, v.Response.Missing
	if by != nil {
		names, groupOf = by.Groups()
		missing = slices.Concat(missing, by.Predictor.Missing)
	}
	lacking, groups := make([]bool, samples), make([][]survival.Sample, len(names))
	for _, sample := range missing {
		lacking[sample] = true
	}
	times, events, _ := v.Response.FollowUp()
	for sample := range samples {
		if g := groupOf(sample); !lacking[sample] {
			groups[g] = append(groups[g], survival.Sample{Time: float64(times[sample]), Event: events[sample] > 0})
		}
	}
	for g, group := range groups {
		if len(group) > 0 {
			curves = append(curves, GroupCurve{names[g], survival.KaplanMeier(group)})
		}
	}
	return curves
}
