package pairs

import (
	"slices"

	"github.com/plearn/plearn/internal/base/kernel"
)

// Estimator estimates single tests from their null models. It is not safe for concurrent use.
type Estimator struct {
	*NullModels
	columns      [][]float32
	dots, masked []float32
}

// Estimate estimates one test. Unlike Sweep, it takes the variance of each end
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
	s.dots = slices.Grow(s.dots[:0], len(s.columns))[:len(s.columns)]
	var share, explained float32
	for c := range s.space.Width(predictor) {
		x := s.space.Column(predictor, c)
		kernel.Cross32(s.dots, x, s.columns)
		variance := s.varianceWhereUsed(node, x)
		for r := range node.regressions.Len() {
			s.dots[given] = s.dots[given+r]
			one, left := s.regression(node, r).One(s.dots[:given+1])
			share, explained = share+one/variance, max(explained, 1-left)
		}
	}
	e := s.estimate(node, share/s.residualVariance(node, s.node(predictor).missing), predictor)
	e.Explained = explained
	return e
}

// varianceWhereUsed is relative to x's variance in all samples.
func (s *Estimator) varianceWhereUsed(node *screenNode, x []float32) float32 {
	if node.used == nil {
		return 1
	}
	s.masked = slices.Grow(s.masked[:0], len(x))[:len(x)]
	kernel.Product32(s.masked, node.used, x)
	sum := kernel.Dot32(s.masked, node.used)
	return max((kernel.Dot32(s.masked, s.masked)-sum*sum/node.usedCount)*float32(s.space.samples)/node.usedCount, 1e-4)
}

// narrowing is below 1 if many variables vary far less in a model's samples than
// in all. The sweep would then understate their tests by more than any margin.
func (s *Estimator) narrowing(node *screenNode) float32 {
	const covered = 0.5
	if node.used == nil {
		return 1
	}
	var variances [12]float32
	for i := range variances {
		probe := (int(node.variable) + 1 + i*int(s.space.Variables())/len(variances)) % int(s.space.Variables())
		variances[i] = s.varianceWhereUsed(node, s.space.Column(int32(probe), 0))
	}
	slices.Sort(variances[:])
	return min(variances[1]/covered, 1)
}

// residualVariance is the response's outside these samples, relative to that in
// all of its model's, and at most 1. The response's columns must be the last of s.columns.
func (s *Estimator) residualVariance(node *screenNode, missing []int32) float32 {
	if len(missing) == 0 {
		return 1
	}
	least := float32(1)
	for _, residual := range s.columns[len(s.columns)-node.regressions.Len():] {
		squares, count := float32(1), node.usedCount
		for _, sample := range missing {
			squares -= residual[sample] * residual[sample]
			if node.used == nil {
				count--
			} else {
				count -= node.used[sample]
			}
		}
		least = min(least, squares*node.usedCount/max(count, 1))
	}
	return max(least, 1e-4)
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
