package dataset

import (
	"fmt"
	"math"
	"slices"

	"github.com/plearn/plearn/internal/base/pages"
)

// Discrete reports whether values of this kind index levels.
func (k Kind) Discrete() bool { return k == Binary || k == Categorical }

// Validate checks what the types' comments promise. Its error is an *InputError.
func (d *Dataset) Validate() error {
	seen := make(map[string]bool, len(d.Variables))
	for i := range d.Variables {
		v := &d.Variables[i]
		if seen[v.Name] {
			return &InputError{Problem: fmt.Sprintf("two variables are named %q", v.Name), Remedy: "give each its own name"}
		}
		seen[v.Name] = true
	}
	if i := slices.IndexFunc(d.Covariates, func(v Variable) bool { return v.Kind == Survival }); i >= 0 {
		return &InputError{Problem: fmt.Sprintf("%s is a survival outcome, so it cannot be a covariate", d.Covariates[i].Name), Remedy: "adjust for other columns"}
	}
	for _, variables := range [][]Variable{d.Variables, d.Covariates} {
		for i := range variables {
			if problem := variables[i].fault(len(d.Samples)); problem != "" {
				return &InputError{Problem: fmt.Sprintf("variable %q %s", variables[i].Name, problem)}
			}
		}
	}
	return nil
}

func (v *Variable) fault(samples int) string {
	switch {
	case v.Dropped != "" && len(v.Values) == 0:
		return ""
	case len(v.Values) != samples:
		return fmt.Sprintf("has %d values for %d samples", len(v.Values), samples)
	case !slices.Contains([]Kind{Continuous, Binary, Categorical, Count, Ordinal, Survival}, v.Kind):
		return fmt.Sprintf("is of the unknown kind %q", v.Kind)
	case !v.HasLevels():
		return ""
	}
	pages.Touch()
	levels := uint(len(v.Levels))
	for _, code := range v.Values {
		if whole := int(code); (uint(whole) >= levels || code != float32(whole)) && !math.IsNaN(float64(code)) {
			return fmt.Sprintf("has the code %v, but %d levels", code, len(v.Levels))
		}
	}
	return ""
}
