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

// median returns the lower edge of the bin that holds the median, or 0.
func (h *Histogram) median() float64 {
	left := h.Total() / 2
	for bin, count := range h {
		if left -= count; left <= 0 {
			return float64(max(bin-1, 0)) * BinWidth
		}
	}
	return 0
}

// shareAbove returns the share of scores from the bin of z up, for z ≥ 0.
func (h *Histogram) shareAbove(z float64) float64 {
	var above int64
	for _, count := range h[min(1+int(z/BinWidth), innerBins+1):] {
		above += count
	}
	return float64(above) / float64(max(h.Total(), 1))
}
