package prepare

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/suggest"
	"github.com/plearn/plearn/pkg/dataset"
)

// MaxScore bounds the score of a value beyond the ends of a curve. Ranks give
// no larger one below 15,000 samples.
const MaxScore = 4

// Coding translates between a variable's values in the user's units and the
// numbers that a model holds: the index of a state, or a score of about unit
// variance. Its zero value leaves numbers as they are. It is part of the model
// file, and holds no one sample's value.
type Coding struct {
	// States is empty for a number.
	States []string `json:"states,omitempty"`
	// Merged gives the state of each level that was too rare to be one.
	Merged map[string]int `json:"merged,omitempty"`

	// A number is Centre + Spread × its score, unless it has a curve.
	Centre float64 `json:"centre,omitempty"`
	Spread float64 `json:"spread,omitempty"`
	// The curve joins these rising points, and goes straight on beyond them.
	Scores []float32 `json:"scores,omitempty"`
	Values []float32 `json:"values,omitempty"`
	// Floor and Ceiling, where set, are where the curve levels off.
	Floor   *float32 `json:"floor,omitempty"`
	Ceiling *float32 `json:"ceiling,omitempty"`
	// Whole is true if the values are whole numbers.
	Whole bool `json:"whole,omitempty"`
}

// Check tells whether the coding is one that its methods can use.
func (c *Coding) Check() error {
	rising := len(c.Scores) == len(c.Values) && len(c.Scores) != 1 && c.Spread >= 0
	for i := 1; rising && i < len(c.Scores); i++ {
		rising = c.Scores[i] > c.Scores[i-1] && c.Values[i] > c.Values[i-1]
	}
	if !rising {
		return errors.New("its transform does not rise")
	}
	for level, state := range c.Merged {
		if state < 0 || state >= len(c.States) {
			return fmt.Errorf("its level %q belongs to no state", level)
		}
	}
	if len(slices.Compact(slices.Sorted(slices.Values(c.States)))) < len(c.States) {
		return errors.New("two of its states have one name")
	}
	return nil
}

// along returns the height at x of the line through the points.
func along(xs, ys []float32, x float64) float64 {
	// The points are few, and counting them has no branch to mispredict.
	i := 0
	for _, point := range xs[1 : len(xs)-1] {
		var below int
		if point < float32(x) {
			below = 1
		}
		i += below
	}
	return float64(ys[i]) + (x-float64(xs[i]))*float64(ys[i+1]-ys[i])/float64(xs[i+1]-xs[i])
}

// Score returns the model's number for a value.
func (c *Coding) Score(value float64) float64 {
	if len(c.Scores) == 0 {
		return (value - c.Centre) / cmp.Or(c.Spread, 1)
	}
	return max(-MaxScore, min(along(c.Values, c.Scores, value), MaxScore))
}

// Value undoes Score.
func (c *Coding) Value(score float64) float64 {
	if len(c.Scores) == 0 {
		return c.Centre + cmp.Or(c.Spread, 1)*score
	}
	value := along(c.Scores, c.Values, score)
	if c.Floor != nil {
		value = max(value, float64(*c.Floor))
	}
	if c.Ceiling != nil {
		value = min(value, float64(*c.Ceiling))
	}
	return value
}

// Moments returns the mean and the variance of the value whose score is normal.
func (c *Coding) Moments(mean, sd float64) (float64, float64) {
	middle := c.Value(mean)
	if len(c.Scores) == 0 {
		return middle, math.Pow(cmp.Or(c.Spread, 1)*sd, 2)
	}
	// Value is straight between these points, in standard deviations from the mean.
	const reach = 9
	bends := append(make([]float64, 0, 32), -reach)
	bend := func(score float64) { bends = append(bends, max(-reach, min((score-mean)/sd, reach))) }
	for _, score := range c.Scores {
		bend(float64(score))
	}
	for _, level := range []*float32{c.Floor, c.Ceiling} {
		if level != nil {
			bend(along(c.Values, c.Scores, float64(*level)))
		}
	}
	bends = append(bends, reach)
	slices.Sort(bends)
	bends = slices.Compact(bends)
	var first, second float64
	type point struct{ at, value, below, density float64 }
	pointAt := func(z float64) point {
		return point{z, c.Value(mean+z*sd) - middle, math.Erfc(-z/math.Sqrt2) / 2, kernel.ExpOf(-z*z/2) / (math.Sqrt2 * math.SqrtPi)}
	}
	b := pointAt(bends[0])
	for _, next := range bends[1:] {
		a := b
		b = pointAt(next)
		slope := (b.value - a.value) / (b.at - a.at)
		level := a.value - slope*a.at
		m0, m1 := b.below-a.below, a.density-b.density
		m2 := m0 + a.at*a.density - b.at*b.density
		first += level*m0 + slope*m1
		second += level*level*m0 + 2*level*slope*m1 + slope*slope*m2
	}
	return middle + first, max(second-first*first, 0)
}

// Parse returns the model's number for a value or a state as a user types it.
func (c *Coding) Parse(text string) (float64, error) {
	number, err := strconv.ParseFloat(text, 64)
	if len(c.States) == 0 {
		if err != nil || math.IsNaN(number-number) {
			return 0, fmt.Errorf("takes a number, not %q", text)
		}
		return c.Score(number), nil
	}
	if state := slices.Index(c.States, text); state >= 0 {
		return float64(state), nil
	}
	if state, ok := c.Merged[text]; ok {
		return float64(state), nil
	}
	var matches []int
	match := func(level string, state int) {
		other, notNumber := strconv.ParseFloat(level, 64)
		if strings.EqualFold(level, text) || err == nil && notNumber == nil && other == number {
			matches = append(matches, state)
		}
	}
	for state, level := range c.States {
		match(level, state)
	}
	for level, state := range c.Merged {
		match(level, state)
	}
	if len(matches) == 1 {
		return float64(matches[0]), nil
	}
	return 0, fmt.Errorf("has no state %q; %s", text, suggest.Remedy(text, c.States, "its states are "+strings.Join(c.States, ", ")))
}

// Format undoes Parse.
func (c *Coding) Format(number float64) string {
	switch {
	case len(c.States) > 0:
		return c.States[int(number)]
	case c.Whole:
		return strconv.FormatFloat(math.Round(c.Value(number))+0, 'f', -1, 64)
	}
	return strconv.FormatFloat(c.Value(number), 'g', 7, 64)
}

// Encode returns the model's numbers for a variable, with NaN where a value is
// missing or cannot be parsed. The fault tells of one of the latter.
func (c *Coding) Encode(v *dataset.Variable) (numbers []float32, fault error) {
	numbers = make([]float32, len(v.Values))
	if len(c.States) == 0 && !v.HasLevels() {
		for i, value := range v.Values {
			if numbers[i] = float32(c.Score(v.AsGiven(value))); math.IsInf(float64(numbers[i]), 0) {
				numbers[i] = float32(math.NaN())
			}
		}
		return numbers, nil
	}
	parsed := map[float32]float32{}
	parse := func(value float32) float32 {
		if _, known := parsed[value]; !known {
			code, err := c.Parse(v.Text(value))
			if err != nil {
				code, fault = math.NaN(), &dataset.InputError{Problem: v.Name + " " + err.Error()}
			}
			parsed[value] = float32(code)
		}
		return parsed[value]
	}
	// Most values are small whole numbers, for which an array is many times quicker.
	var small [MaxLevels]struct {
		number float32
		known  bool
	}
	for i, value := range v.Values {
		switch whole := int(value); {
		case isMissing(value):
			numbers[i] = value
		case float32(whole) != value || whole < 0 || whole >= len(small):
			numbers[i] = parse(value)
		default:
			if !small[whole].known {
				small[whole].number, small[whole].known = parse(value), true
			}
			numbers[i] = small[whole].number
		}
	}
	return numbers, fault
}
