package glm

import (
	"math"
	"math/rand/v2"
	"strings"
)

var nan = float32(math.NaN())

// column is a variable as a user has it: numbers, or codes of so many levels.
type column struct {
	values []float32
	levels int
}

func (c column) variable() *Variable {
	if c.levels == 0 {
		return Numeric(c.values)
	}
	return Factor(c.values, c.levels)
}

func (c column) mapped(f func(sample int, value float32) float32) column {
	return fill(len(c.values), c.levels, func(i int) float64 { return float64(f(i, c.values[i])) })
}

func fill(n, levels int, value func(sample int) float64) column {
	c := column{make([]float32, n), levels}
	for i := range c.values {
		c.values[i] = float32(value(i))
	}
	return c
}

// noisy returns the signal plus normal noise, cut into levels if there are any.
func noisy(r *rand.Rand, levels int, signal column, strength float64) column {
	return fill(len(signal.values), levels, func(i int) float64 {
		value := strength*float64(signal.values[i]) + r.NormFloat64()
		if levels == 0 {
			return value
		}
		return min(max(math.Floor(value+float64(levels)/2), 0), float64(levels-1))
	})
}

func normal(r *rand.Rand, n int) column {
	return fill(n, 0, func(int) float64 { return r.NormFloat64() })
}

// study holds named columns that all depend on x.
type study map[string]column

func newStudy(seed uint64, n int) study {
	r := rand.New(rand.NewPCG(seed, 0))
	x := normal(r, n)
	s := study{"x": x}
	for _, c := range []struct {
		name     string
		levels   int
		strength float64
	}{{"y", 0, 0.5}, {"z", 0, 0.7}, {"noise", 0, 0}, {"close", 0, 300}, {"b", 2, 0.8}, {"c", 2, 0.5}, {"f3", 3, 0.4}, {"f4", 4, 0.3}} {
		s[c.name] = noisy(r, c.levels, x, c.strength)
	}
	for _, name := range []string{"x", "z", "b", "f3"} {
		s[name+"_gaps"] = s[name].mapped(func(_ int, value float32) float32 {
			if r.IntN(10) == 0 {
				return nan
			}
			return value
		})
	}
	s["sum"] = x.mapped(func(i int, value float32) float32 { return value + s["z"].values[i] })
	s["outlier"] = x.mapped(func(i int, value float32) float32 {
		if i == 0 {
			return 1e4 * (2*s["b"].values[0] - 1)
		}
		return value
	})
	// x separates split and thirds, and every carrier of rare has b.
	s["split"] = fill(n, 2, func(i int) float64 { return min(max(math.Floor(float64(x.values[i])+0.5), 0), 1) })
	s["thirds"] = fill(n, 3, func(i int) float64 { return min(max(math.Floor(float64(x.values[i])+1.5), 0), 2) })
	s["rare"] = s["b"].mapped(func(i int, value float32) float32 {
		if i%10 != 0 {
			return 0
		}
		return value
	})
	return s
}

// columns reads "response ~ predictor | given ...".
func (s study) columns(formula string) (columns []column) {
	for _, name := range strings.Fields(strings.NewReplacer("~", " ", "|", " ").Replace(formula)) {
		columns = append(columns, s[name])
	}
	return columns
}

func variables(columns []column) (all []*Variable) {
	for _, c := range columns {
		all = append(all, c.variable())
	}
	return all
}

// fresh tests the second column as a predictor of the first, given the rest.
func fresh(columns []column, firth bool) Result {
	all, m := variables(columns), NewModel(len(columns[0].values))
	m.Condition(all[0], all[2:]...)
	return m.Test(all[1], firth)
}
