package pairs

import (
	"math"
	"math/bits"
	"slices"

	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/internal/base/pages"
)

// Estimator estimates single tests from their null models. It is not safe for concurrent use.
type Estimator struct {
	*NullModels
	// Often holds the responses that are asked about again and again, whose columns are worth keeping mapped.
	Often Range

	columns [][]float32
	dots    []float32
	glances pages.Glances
	overlap kernel.Overlap
}

// Estimate estimates one test. It takes the variance of each end
// from only those samples that the other has, which may be a cohort of their own.
func (s *Estimator) Estimate(response, predictor int32) Estimate {
	node := s.node(response)
	if node.regressions.Len() == 0 {
		return Estimate{DF: 1}
	}
	given := int(node.given)
	s.columns = s.columns[:0]
	for _, row := range s.regression(node, 0).Rows()[:given] {
		s.columns = append(s.columns, s.memberColumn(row))
	}
	s.columns = s.appendResponse(s.columns, node)
	if s.glances.Reset(); response < s.Often.From || response >= s.Often.To {
		for i, column := range s.columns {
			s.columns[i] = s.glances.Of(column)
		}
	}
	s.dots = slices.Grow(s.dots[:0], len(s.columns))[:len(s.columns)]
	var share, explained float32
	hasGaps := s.node(predictor).hasGaps
	for c := range s.space.Width(predictor) {
		x := s.glances.Of(s.space.Column(predictor, c))
		kernel.Cross32(s.dots, x, s.columns)
		variance := s.sharedVariance(node, s.columns[given:], x, hasGaps)
		for r := range node.regressions.Len() {
			s.dots[given] = s.dots[given+r]
			one, left := s.regression(node, r).One(s.dots[:given+1])
			share, explained = share+one/variance, max(explained, 1-left)
		}
	}
	e := s.estimate(node, share, predictor)
	e.Explained = explained
	return e
}

// sharedVariance is the product of two ratios: of x's variance in the model's samples to
// that in all, and of the response's in x's samples to that in the model's, up to 1.
func (s *Estimator) sharedVariance(node *screenNode, response [][]float32, x []float32, hasGaps bool) float32 {
	if node.lost == 0 && !hasGaps {
		return 1
	}
	sums, samples := &s.overlap, float32(s.space.samples)
	used, ofX, ofResponse := samples-float32(node.lost), float32(1), float32(1)
	for r, residual := range response {
		if sums.Of(residual, x); sums.Count == 0 && r > 0 { // the other residuals span this one
			continue
		}
		if node.lost > 0 && r == 0 {
			ofX = (sums.SquaresOfB - sums.SumOfB*sums.SumOfB/used) * samples / used
		}
		if !hasGaps {
			break
		}
		ofResponse = min(ofResponse, sums.SquaresOfA*used/max(sums.Count, 1))
	}
	return max(ofX, 1e-4) * max(ofResponse, 1e-4)
}

// narrowing is below 1 if many variables vary far less in a model's samples than
// in all. The sweep would then understate their tests by more than any margin.
func (s *Estimator) narrowing(node *screenNode) float32 {
	const covered = 0.5
	if node.lost == 0 {
		return 1
	}
	var variances [12]float32
	response := s.appendResponse(nil, node)
	for i := range variances {
		probe := (int(node.variable) + 1 + i*int(s.space.Variables())/len(variances)) % int(s.space.Variables())
		variances[i] = s.sharedVariance(node, response, s.space.Column(int32(probe), 0), false)
	}
	slices.Sort(variances[:])
	return min(variances[1]/covered, 1)
}

// Carried returns the deviance that a logistic null model leaves in the carriers of a
// rare predictor. A test can gain little more, since at best it fits those perfectly.
// It reports false unless the response's model has a Length, and the predictor few carriers.
func (s *NullModels) Carried(response, predictor int32) (e Estimate, ok bool) {
	const mostCarriers = 64 // more are never so well fitted that it helps
	node := s.node(response)
	words, carriers := s.space.partOf(predictor).pattern(predictor)
	if node.length == 0 || carriers == 0 || carriers > mostCarriers {
		return e, false
	}
	likelihood, residuals := 1.0, node.residuals[0]
	for i, word := range words {
		for ; word != 0; word &= word - 1 {
			likelihood *= max(1-math.Abs(float64(node.length*residuals[64*i+bits.TrailingZeros64(word)])), 0)
		}
	}
	return Estimate{Root: math.Sqrt(-2 * math.Log(likelihood)), DF: 1}, true
}

// Member estimates the test of a member of the response's blanket, given the
// others. It cannot for one of several columns, or one that the others span.
func (s *NullModels) Member(response, member int32) (e Estimate, ok bool) {
	node := s.node(response)
	var share float32
	for r := range node.regressions.Len() {
		regression, given := s.regression(node, r), int(node.given)
		place := slices.Index(regression.Rows()[:given], s.memberRow[member])
		if place < 0 || s.space.Width(member) > 1 {
			return e, false
		}
		// The weights are the inverse of a Cholesky factor, so their squares in
		// one column add up to a diagonal entry of the precision matrix.
		var precision, square float32
		for row := place; row <= given; row++ {
			weight := regression.Weights()[row*(row+1)/2+place]
			square = weight * weight
			precision += square
		}
		share += square / precision
	}
	return s.estimate(node, share, member), true
}
