package table

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

// checkNumber holds the fast path to strconv, and reports whether it was taken.
func checkNumber(t *testing.T, text string) bool {
	value, end := scanNumber([]byte(text), 0, '.')
	if end < 0 {
		return false
	}
	exact, err := strconv.ParseFloat(text[:end], 64)
	if err != nil || math.Float32bits(value) != math.Float32bits(float32(exact)) {
		t.Fatalf("%q gave %v, and strconv %v, %v", text[:end], value, float32(exact), err)
	}
	if again, _ := scanNumber([]byte(strings.Replace(text[:end], ".", ",", 1)), 0, ','); math.Float32bits(again) != math.Float32bits(value) {
		t.Fatalf("%q gave %v, and %v with a comma", text[:end], value, again)
	}
	return true
}

func TestNumbersRoundAsStrconvDoes(t *testing.T) {
	random, fast := rand.New(rand.NewPCG(1, 1)), 0
	const trials = 200_000
	for range trials {
		x := random.NormFloat64() * math.Pow10(random.IntN(16)-8)
		if checkNumber(t, strconv.FormatFloat(x, "feE"[random.IntN(3)], random.IntN(22)-1, 64)) {
			fast++
		}
		// Halfway between two float32s, and a little to either side, rounding is hardest.
		low := float32(x)
		half := (float64(low) + float64(math.Nextafter32(low, 1e30))) / 2
		text := strconv.FormatFloat(math.Float64frombits(math.Float64bits(half)+uint64(random.IntN(65))-32), 'f', random.IntN(30)-1, 64)
		checkNumber(t, text)
		got, ok := numberFormat{mark: '.'}.parse([]byte(text))
		if want, _ := strconv.ParseFloat(text, 64); !ok || got != float32(want) {
			t.Fatalf("%q gave %v, want %v", text, got, float32(want))
		}
	}
	if fast < trials*99/100 {
		t.Errorf("only %d of %d numbers took the fast path", fast, trials)
	}
}

func TestWhatIsNotANumber(t *testing.T) {
	for _, text := range []string{"", "-", "e5", "1e", "1e+", "0x10", "1_000", "1.2.3", "1,23", "1,234", "--1", "Inf", "-inf", "+NaN", "1e39", "1 2", "1-2"} {
		if value, ok := (numberFormat{mark: '.'}).parse([]byte(text)); ok {
			t.Errorf("%q gave %v", text, value)
		}
	}
}

func FuzzNumber(f *testing.F) {
	for _, seed := range []string{"0", "-1.5e-7", "16777217", "0.0401792073366475", "1,234.5", "3.4028235e38", "1.17549435e-38"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkNumber(t, text)
		got, ok := numberFormat{'.', true}.parse([]byte(text))
		if want, err := strconv.ParseFloat(text, 64); ok && err == nil && got != float32(want) {
			t.Fatalf("%q gave %v, want %v", text, got, want)
		}
	})
}
