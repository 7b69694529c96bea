package empbayes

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
