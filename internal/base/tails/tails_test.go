package tails

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mathext"
)

// Expected values are mpmath's, at 60 digits.

func check(t *testing.T, name string, at any, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-9*math.Abs(want)) {
		t.Errorf("%s at %v = %.15g, want %.15g", name, at, got, want)
	}
}

func TestNormal(t *testing.T) {
	// log(erfc(z/sqrt(2))/2)
	for _, c := range []struct{ z, want float64 }{
		{-8, -6.22096057427179e-16}, {-1, -0.17275377902345}, {-1e-09, -0.693147179762061},
		{0, -0.693147180559945}, {1.96, -3.68896365172964}, {8.3, -37.4942174237483},
		{29.999, -454.291211196124}, {30, -454.321243956343}, {38.5, -745.695270290411},
		{200, -20006.2172808982}, {10000.0, -50000010.1292789}, {100000000.0, -5.00000000000002e+15},
	} {
		check(t, "Normal", c, Normal(c.z), c.want)
	}
}

func TestZInvertsNormal(t *testing.T) {
	// The method changes at log p = -500, where z is 31.48.
	for _, z := range []float64{-4, -1, 0.01, 1.96, 7, 20, 31.4, 31.5, 38.5, 200, 1e4, 1e8} {
		check(t, "Z", z, Z(Normal(z)), z)
	}
}

func TestChiSquared(t *testing.T) {
	// log(gammainc(df/2, x/2, inf, regularized=True))
	for _, c := range []struct{ x, df, want float64 }{
		{1e-06, 1, -7.98202907019869e-4}, {3.84, 1, -2.99486222718003}, {899, 1, -453.127542140484},
		{901, 1, -454.128650796519}, {1000000.0, 1, -500007.133547632}, {0.01, 2, -0.005},
		{80, 2, -40.0}, {1151, 2, -575.5}, {1152, 2, -576.0},
		{1, 3, -0.221579828439849}, {1157, 3, -575.198135302559}, {1159, 3, -576.197273232102},
		{100000.0, 3, -49994.4693186203}, {30, 15, -4.42941212705141}, {1200, 15, -565.943447427184},
		{1250, 15, -590.678540991762}, {200, 225, -0.12368088461557}, {300, 225, -7.40695853361321},
		{1800, 225, -558.791340433474}, {1900, 225, -602.770239558759}, {10000000.0, 225, -4998697.50866335},
	} {
		check(t, "ChiSquared", c, ChiSquared(c.x, int(c.df)), c.want)
	}
}

func TestGammaAtTheShapesOfGeneralisedGaussians(t *testing.T) {
	// log(gammainc(shape, x, inf, regularized=True))
	for _, c := range []struct{ x, shape, want float64 }{
		{0.0001, 0.17, -0.255476059113269}, {1, 0.17, -3.13509061668343}, {40, 0.17, -44.7776629811974},
		{560, 0.17, -566.949496977911}, {580, 0.17, -586.978571916987}, {1000000000.0, 0.17, -1000000018.89614},
		{0.0001, 0.75, -0.00108861094418511}, {1, 0.75, -1.34699684526316}, {40, 0.75, -41.1315841461908},
		{560, 0.75, -561.785710682659}, {580, 0.75, -581.794468178953}, {1000000000.0, 0.75, -1000000005.3841},
	} {
		check(t, "Gamma", c, Gamma(c.x, c.shape), c.want)
	}
}

func TestF(t *testing.T) {
	// log(betainc(residualDF/2, df/2, 0, share, regularized=True))
	for _, c := range []struct{ share, df, residualDF, want float64 }{
		{0.5, 1, 1, -0.693147180559945}, {1e-15, 1, 1, -17.7209709027448}, {1e-15, 3, 8, -137.254563204737},
		{1e-15, 1, 40, -692.852008327361}, {0.9999, 1, 285, -0.143810566959049}, {0.99, 1, 285, -2.39859637082887},
		{0.8, 1, 285, -34.0596357113013}, {0.018, 1, 285, -575.521046760672}, {0.017, 1, 285, -583.666626030321},
		{1e-15, 1, 285, -4924.82854940873}, {0.9, 15, 300, -5.13468088692536}, {0.019, 15, 300, -569.426504845729},
		{0.016, 15, 300, -595.184329891688}, {0.5, 2, 1000, -346.573590279973}, {0.32, 3, 1000, -566.6806677284},
		{0.31, 3, 1000, -582.547738727118}, {0.999, 1, 100000, -52.5631474298411}, {0.989, 1, 100000, -556.775591614337},
		{0.988, 1, 100000, -607.400715613119}, {0.987, 15, 100000, -619.685630242819}, {0.3, 4, 100000, -60188.1770843853},
	} {
		check(t, "F", c, F(c.share, int(c.df), int(c.residualDF)), c.want)
	}
}

func TestFOfOneColumnMatchesTheIncompleteBetaFunction(t *testing.T) {
	for _, df := range []int{30, 31, 100, 285, 1000} {
		for share := 0.5; share < 1; share += 0.0123 {
			check(t, "F", [2]any{share, df}, F(share, 1, df), math.Log(mathext.RegIncBeta(float64(df)/2, 0.5, share)))
		}
	}
}

func TestTailsFallSteadily(t *testing.T) {
	for name, tail := range map[string]func(float64) float64{
		"Normal":          func(x float64) float64 { return Normal(x / 10) },
		"Z":               func(x float64) float64 { return -Z(-x) },
		"ChiSquared on 3": func(x float64) float64 { return ChiSquared(x, 3) },
		"F on 1 and 285":  func(x float64) float64 { return F(math.Exp(-x/285), 1, 285) },
		"F on 7 and 5000": func(x float64) float64 { return F(math.Exp(-x/5000), 7, 5000) },
	} {
		for x := 0.5; x < 3000; x += 0.5 {
			if !(tail(x+0.5) < tail(x)) {
				t.Fatalf("%s goes from %v to %v at %v", name, tail(x), tail(x+0.5), x)
			}
		}
	}
}

func TestEnds(t *testing.T) {
	inf := math.Inf(1)
	for name, c := range map[string][2]float64{
		"Normal(-∞)":       {Normal(-inf), 0},
		"Normal(∞)":        {Normal(inf), -inf},
		"Z(0)":             {Z(0), MinZ},
		"Z(-∞)":            {Z(-inf), inf},
		"ChiSquared(0, 2)": {ChiSquared(0, 2), 0},
		"ChiSquared(∞, 3)": {ChiSquared(inf, 3), -inf},
		"F(1, 1, 9)":       {F(1, 1, 9), 0},
		"F(0, 1, 9)":       {F(0, 1, 9), -inf},
	} {
		if c[0] != c[1] {
			t.Errorf("%s = %v, want %v", name, c[0], c[1])
		}
	}
}
