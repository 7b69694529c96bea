package empbayes

import (
	"math"

	"gonum.org/v1/gonum/optimize"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/tails"
)

// Component is a generalised Gaussian, with density proportional to
// exp(-|(z-Mu)/Alpha|^Beta), and its weight in a mixture.
type Component struct {
	Weight float64 `json:"weight"`
	Mu     float64 `json:"mu"`
	Alpha  float64 `json:"alpha"`
	Beta   float64 `json:"beta"`
}

// Mixture describes z-scores as null and alternative ones.
type Mixture struct {
	Null        Component `json:"null"`
	Alternative Component `json:"alternative"`
}

// LogTail returns the log of the component's weight times its chance of a
// score above z.
func (c Component) LogTail(z float64) float64 {
	outer := tails.Gamma(math.Pow(math.Abs(z-c.Mu)/c.Alpha, c.Beta), 1/c.Beta) - math.Ln2
	if z < c.Mu {
		outer = math.Log1p(-math.Exp(outer))
	}
	return math.Log(c.Weight) + outer
}

// likelihood is that of a histogram's counts.
type likelihood struct {
	counts *Histogram
	inner  []int // the inner bins that have any
	mass   [len(Histogram{})]float64
	points []float64 // working memory
}

func newLikelihood(h *Histogram) *likelihood {
	l := &likelihood{counts: h, points: make([]float64, kernel.Padded(2*innerBins))}
	for bin := 1; bin <= innerBins; bin++ {
		if h[bin] > 0 {
			l.inner = append(l.inner, bin)
		}
	}
	return l
}

// addMass adds a component's share of each counted bin.
func (l *likelihood) addMass(c Component) {
	mirrored := Component{c.Weight, -c.Mu, c.Alpha, c.Beta}
	l.mass[0] += math.Exp(mirrored.LogTail(0))
	if l.counts[innerBins+1] > 0 {
		l.mass[innerBins+1] += math.Exp(c.LogTail(innerBins * BinWidth))
	}
	// Bins are narrow beside Alpha, so two Gauss points integrate one well.
	height := c.Weight * c.Beta / (2 * c.Alpha * math.Gamma(1/c.Beta)) * BinWidth / 2
	offset := BinWidth / (2 * math.Sqrt(3))
	points := l.points[:0]
	for _, bin := range l.inner {
		middle := (float64(bin)-0.5)*BinWidth - c.Mu
		points = append(points, math.Abs(middle-offset)/c.Alpha, math.Abs(middle+offset)/c.Alpha)
	}
	kernel.Logs(points)
	points = points[:kernel.Padded(len(points))]
	clear(points[2*len(l.inner):])
	kernel.Scale(points, c.Beta, points)
	kernel.Exp(points, points)
	kernel.Scale(points, -0.25, points) // since Exp goes no lower than exp(-300)
	kernel.Exp(points, points)
	kernel.Product(points, points, points)
	for i, bin := range l.inner {
		l.mass[bin] += height * (points[2*i]*points[2*i] + points[2*i+1]*points[2*i+1])
	}
}

// of returns the log-likelihood of a mixture.
func (l *likelihood) of(m Mixture) (sum float64) {
	for bin := range l.mass {
		l.mass[bin] = 1e-300
	}
	l.addMass(m.Null)
	l.addMass(m.Alternative)
	kernel.Logs(l.mass[:])
	for bin, count := range l.counts {
		sum += float64(count) * l.mass[bin]
	}
	return sum
}

// mixtureAt maps seven free numbers onto the mixtures that are allowed. The
// null is never narrower, lighter-tailed or further left than the standard
// normal, because a freely fitted one can shrink until most discoveries are
// false; the alternative is a minority, well to its right.
func mixtureAt(x []float64) Mixture {
	share := func(t float64) float64 { return t * t / (1 + t*t) }
	weight := max(share(x[6])/2, 1e-12)
	mu := x[0] * x[0]
	return Mixture{
		Null:        Component{1 - weight, mu, math.Sqrt2 + x[1]*x[1], 2 - share(x[2])},
		Alternative: Component{weight, mu + 2 + x[3]*x[3], math.Sqrt2 + x[4]*x[4], 1 + 5*share(x[5])},
	}
}

// FitMixture fits two generalised Gaussians to the histogram by maximum
// likelihood (Liang and Zhang, 2008).
func FitMixture(h *Histogram) Mixture {
	// The null starts near (median, √2, 2), the alternative at (null + 4, 2√2, 2).
	median := h.median()
	excess := min(max(h.shareAbove(median+3), 1e-4), 0.3)
	start := []float64{math.Sqrt(median), 0.05, 0.05, math.Sqrt2, math.Sqrt(math.Sqrt2), 0.5, math.Sqrt(2 * excess / (1 - 2*excess))}
	l := newLikelihood(h)
	best := mixtureAt(l.climb(start))
	if best.Alternative.Mu-best.Alternative.Alpha > best.Null.Mu {
		return best
	}
	// An alternative that spans the null is often a lower maximum, where it has
	// taken the tail of a wide null and so doubles the false share. Start wide.
	start[1], start[2], start[3], start[4] = 0.3, 0.7, 2, 0.7
	if other := mixtureAt(l.climb(start)); l.of(other) > l.of(best) {
		return other
	}
	return best
}

// climb returns the argument of mixtureAt at a maximum near the start.
func (l *likelihood) climb(start []float64) []float64 {
	problem := optimize.Problem{Func: func(x []float64) float64 { return -l.of(mixtureAt(x)) }}
	settings := &optimize.Settings{
		FuncEvaluations: 3000,
		Converger:       &optimize.FunctionConverge{Absolute: 0.01, Iterations: 60},
	}
	result, err := optimize.Minimize(problem, start, settings, &optimize.NelderMead{SimplexSize: 0.1})
	if err != nil {
		return start // still an allowed mixture
	}
	return result.X
}
