package glm

import (
	"math"
	"testing"
)

// reference is R's answer on newStudy(1, 150), for the samples that are
// complete in the formula's variables.
type reference struct {
	formula      string
	samples, df  int
	logP, effect float64
}

func checkReferences(t *testing.T, askFirth, wantFirth bool, references []reference) {
	t.Helper()
	s := newStudy(1, 150)
	for _, want := range references {
		got := fresh(s.columns(want.formula), askFirth)
		if got.Samples != want.samples || got.DF != want.df || got.Firth != wantFirth ||
			!(math.Abs(got.LogP-want.logP) <= 1e-6) || !(math.Abs(got.Effect-want.effect) <= 1e-6) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestAgreesWithR(t *testing.T) {
	checkReferences(t, false, false, []reference{
		// anova(lm(null), lm(full)), then pf(log.p = TRUE)
		{"y ~ x", 150, 1, -20.04827923, 0.46540241},
		{"y ~ noise | x z", 150, 1, -0.17044735, 0.01638789},
		{"close ~ x | z", 150, 1, -827.85550674, 0.99999334},
		{"y ~ b | z", 150, 1, -2.12829250, 0.12825517},
		{"y ~ f4", 150, 3, -4.41213038, 0.26809158},
		{"y ~ f3 | b z f4", 150, 2, -0.29231886, 0.06409917},
		{"y ~ close | x", 150, 1, -1.46811388, -0.09885304},
		{"z_gaps ~ x_gaps | f3_gaps", 117, 1, -18.89070070, 0.50910679},
		{"y ~ outlier", 150, 1, -0.80389261, 0.06247085},
		// glm(family = binomial, epsilon = 1e-14), then pchisq(log.p = TRUE)
		{"b ~ x", 150, 1, -26.60335900, 0.52711217},
		{"b ~ noise | x z", 150, 1, -0.17945327, -0.01692984},
		{"b ~ c", 150, 1, -6.55451853, 0.25609191},
		{"b ~ f3", 150, 2, -0.54122709, 0.08479614},
		{"b ~ c | y", 150, 1, -5.13467457, 0.22204259},
		{"b ~ f4 | f3 z", 150, 3, -1.77419610, 0.18159507},
		{"rare ~ x | c", 150, 1, -2.60322442, 0.14508662},
		{"b_gaps ~ x_gaps | z_gaps c", 114, 1, -9.55434321, 0.35961159},
		{"b_gaps ~ f3_gaps", 123, 2, -0.47409291, 0.08763099},
		{"b ~ outlier", 150, 1, -26.84537829, 0.52927224},
		{"split ~ z | y", 150, 1, -15.67023615, 0.40932917},
		// nnet::multinom(reltol = 1e-16)
		{"f3 ~ x", 150, 2, -11.99708158, 0.38447763},
		{"f4 ~ noise | x", 150, 3, -0.60974085, 0.11906961},
		{"f3 ~ b", 150, 2, -0.54122709, 0.08479614},
		{"f4 ~ f3", 150, 6, -0.49324756, 0.17173058},
		{"f3 ~ f4 | z b", 150, 6, -0.27085393, 0.14879297},
		{"f3_gaps ~ x_gaps | b_gaps", 115, 2, -9.89110489, 0.39753868},
		{"thirds ~ z | y", 150, 2, -21.65877025, 0.50082501},
	})
}

func TestSeparatedFitsAgreeWithLogistf(t *testing.T) {
	checkReferences(t, false, true, []reference{
		// logistf(full) against logistf(full, modcontrol = logistf.mod.control(terms.fit = given))
		{"b ~ rare", 150, 1, -3.51444524, 0.17605447},
		{"rare ~ b | z", 150, 1, -2.31696099, 0.13425896},
		{"b ~ rare | f3 y", 150, 1, -2.93633379, 0.15696584},
		{"split ~ thirds | y", 150, 2, -73.31247791, 0.78977803},
	})
}

func TestFirthOnRequestAgreesWithLogistf(t *testing.T) {
	checkReferences(t, true, true, []reference{
		{"b ~ x", 150, 1, -25.95019340, 0.52120518},
		{"b ~ c", 150, 1, -6.48345158, 0.25449326},
		{"rare ~ c | z", 150, 1, -0.80522825, 0.06203065},
		{"b ~ f4 | z", 150, 3, -1.72805068, 0.17966109},
	})
}
