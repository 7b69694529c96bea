package main

import (
	"math"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func bench(t *testing.T, args ...string) string {
	t.Helper()
	var out strings.Builder
	root := rootCommand()
	root.SetArgs(args)
	root.SetOut(&out)
	if err := root.ExecuteContext(t.Context()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func numbers(t *testing.T, output, pattern string) (float64, float64) {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(output)
	if match == nil {
		t.Fatalf("no %s in\n%s", pattern, output)
	}
	first, _ := strconv.ParseFloat(match[1], 64)
	second, _ := strconv.ParseFloat(match[2], 64)
	return first, second
}

func TestAccuracyIsHighWithManySamples(t *testing.T) {
	output := bench(t, "accuracy", "--seeds", "2", "ar2:3000x20")
	if f1, falseShare := numbers(t, output, `mean +(\S+) +(\S+)`); f1 < 0.8 || falseShare > 0.2 {
		t.Errorf("got\n%s", output)
	}
}

func TestSpeedTakesGFromACommand(t *testing.T) {
	if _, err := exec.LookPath("printf"); err != nil {
		t.Skip("no printf to stand in for the command")
	}
	output := bench(t, "speed", "--gram", "printf 0.01%.0s%.0s", "ar2:60x20", "--", "--method", "paper")
	seconds, g := numbers(t, output, `whole command +(\S+) s +(\S+) G`)
	if math.Abs(g-100*seconds) > 0.06 || !strings.Contains(output, "60 samples") || !strings.Contains(output, "method paper") {
		t.Errorf("got\n%s", output)
	}
}
