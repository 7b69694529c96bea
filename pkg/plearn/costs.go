package plearn

// All costs are seconds on a reference core, a Zen 5 at 4 GHz.
const (
	// referenceRate is its float32 multiply-adds a second.
	referenceRate = 125e9
	// sampleSeconds is a fit's pass over one value of one column.
	sampleSeconds = 0.04e-9
)

// fitCost is the time of a null model, and of each test that extends it.
type fitCost struct{ null, test float64 }

func (c fitCost) of(nulls, tests float64) float64 { return nulls*c.null + tests*c.test }

// fitCost follows the passes that package glm makes for v given so many columns.
func (j *Job) fitCost(v int32, columns float64, firth bool) fitCost {
	pass, k := sampleSeconds*float64(j.data.Samples), columns+2
	if !j.discrete(v) {
		return fitCost{null: (k*k/2+4*k)*pass + 0.1e-6*k, test: (k+10)*pass + 0.5e-6}
	}
	classes := float64(len(j.variables[v].Response.Columns))
	weights, unknowns := classes*(classes+1)/2, classes*k
	evaluation := (2*unknowns+30*classes-10)*pass + 0.2e-6
	information := weights*(0.35*k+2)*k*pass + 0.012e-9*unknowns*unknowns*unknowns
	if firth {
		// Fits of many columns wander over plateaus.
		steps := (13 + 0.3*columns) * (evaluation + 2.5*information + 0.2e-6)
		return fitCost{null: steps / 2, test: steps}
	}
	return fitCost{null: 5*evaluation + 2.5*information, test: 2.5*evaluation + (1-1/classes+2/k)*information + (k+10)*pass}
}

// typicalCost is for the refined method's tests of v, with any partner.
func (j *Job) typicalCost(v int32, columns float64) fitCost {
	variable := j.variables[v]
	var penalised float64 // the share of its tests
	switch {
	case j.traits[v].mutation:
		penalised = 0.9
	case j.discrete(v) && variable.Minority < fewCarriers:
		penalised = 0.3
	case len(variable.Response.Columns) > 1:
		penalised = 0.15
	}
	if j.discrete(v) {
		columns = min(columns, float64(variable.Minority)/carriersPerColumn+2)
	}
	plain, firth := j.fitCost(v, columns, false), j.fitCost(v, columns, true)
	return fitCost{plain.null + penalised*firth.null, (1-penalised)*plain.test + penalised*firth.test}
}
