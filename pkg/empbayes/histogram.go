package empbayes

// The inner bins of a Histogram cover [0, innerBins*BinWidth).
const (
	BinWidth  = 0.1
	innerBins = 200
)

// Histogram counts z-scores: those below 0, then 200 bins of BinWidth, then
// those from 20 up. Counts are integers, so histograms merge in any order.
type Histogram [innerBins + 2]int64

// Add counts one score.
func (h *Histogram) Add(z float64) {
	switch {
	case z < 0:
		h[0]++
	case z >= innerBins*BinWidth:
		h[innerBins+1]++
	default:
		h[1+int(z/BinWidth)]++
	}
}

// Merge adds the counts of another histogram.
func (h *Histogram) Merge(other *Histogram) {
	for bin, count := range other {
		h[bin] += count
	}
}

// Total returns the number of scores counted.
func (h *Histogram) Total() int64 {
	var total int64
	for _, count := range h {
		total += count
	}
	return total
}
