package table

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

const (
	minExponent = -37 // from here up, every value is a normal float32
	maxExponent = 19  // and up to here, none overflows
)

var powersOfTen = func() (p [maxExponent - minExponent + 1]float64) {
	for i := range p {
		p[i] = math.Pow10(i + minExponent)
	}
	return p
}()

// scanNumber reads a plain decimal number at text[at:] and returns the index
// after it. It declines, with end < 0, whatever it cannot round for certain as
// float32(strconv.ParseFloat(s, 64)) does.
func scanNumber(text []byte, at int, mark byte) (value float32, end int) {
	if at >= len(text) {
		return 0, -1
	}
	var sign uint32
	if text[at] == '-' {
		sign = 1
	}
	at += int(sign)
	var mantissa uint64
	start := at
	for ; at < len(text) && text[at]-'0' <= 9; at++ {
		mantissa = mantissa*10 + uint64(text[at]-'0')
	}
	if at == start || at-start > 18 {
		return 0, -1
	}
	exponent := 0
	if at < len(text) && text[at] == mark {
		for at++; at < len(text) && text[at]-'0' <= 9; at++ {
			if mantissa < 1e17 { // later digits are lost in the margin below
				mantissa = mantissa*10 + uint64(text[at]-'0')
				exponent--
			}
		}
	}
	if at < len(text) && text[at]|0x20 == 'e' {
		var power int
		if power, at = scanExponent(text, at+1); at < 0 {
			return 0, -1
		}
		exponent += power
	}
	if exponent < minExponent || exponent > maxExponent {
		return 0, -1
	}
	// The product is within a few units in the last place of the true value,
	// which changes the float32 only if the 29 bits to be dropped are near a half.
	approximate := float64(int64(mantissa)) * powersOfTen[exponent-minExponent]
	const dropped, half, margin = 1<<29 - 1, 1 << 28, 16
	if math.Float64bits(approximate)&dropped-(half-margin) <= 2*margin {
		return 0, -1
	}
	return math.Float32frombits(math.Float32bits(float32(approximate)) | sign<<31), at
}

func scanExponent(text []byte, at int) (power, end int) {
	sign := 1
	if at < len(text) && (text[at] == '-' || text[at] == '+') {
		if text[at] == '-' {
			sign = -1
		}
		at++
	}
	start := at
	for ; at < len(text) && text[at]-'0' <= 9; at++ {
		power = power*10 + int(text[at]-'0')
	}
	if at == start || at-start > 3 {
		return 0, -1
	}
	return sign * power, at
}

// numberFormat is how a file writes its numbers.
type numberFormat struct {
	mark byte // '.' or ','
	// certain is whether the mark was seen or given, so that the other sign can
	// be taken to group thousands.
	certain bool
}

var (
	pointNumber  = regexp.MustCompile(`^[+-]?(\d+|\d{1,3}(,\d{3})+)?\.\d+([eE][+-]?\d+)?$|^[+-]?\d{1,3}(,\d{3}){2,}$`)
	commaNumber  = regexp.MustCompile(`^[+-]?(\d+|\d{1,3}(\.\d{3})+)?,\d+([eE][+-]?\d+)?$`)
	eitherNumber = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}[.,]\d{3}$`)
	groupedWhole = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}(_\d{3})+$`)
	groupSigns   = strings.NewReplacer(",", "_", ".", "_", " ", "_", "\u00a0", "_", "\u202f", "_", "'", "_", "’", "_")
)

// sniffNumberFormat weighs the cells that can be read in only one way.
func sniffNumberFormat(rows [][]string, s separator) numberFormat {
	const enough = 200
	var points, commas, maybePoints, maybeCommas int
	for _, row := range rows {
		for _, cell := range row {
			if points+commas >= enough || maybePoints+maybeCommas >= 10*enough {
				break
			}
			switch cell = strings.Map(dropGroupSpace, cell); {
			case !strings.ContainsAny(cell, ".,"):
			case eitherNumber.MatchString(cell):
				maybePoints += strings.Count(cell, ".")
				maybeCommas += strings.Count(cell, ",")
			case pointNumber.MatchString(cell):
				points++
			case commaNumber.MatchString(cell):
				commas++
			}
		}
	}
	if commas > points && (commas > maybePoints || s == ';') {
		return numberFormat{',', true}
	}
	if points+maybePoints == 0 && maybeCommas > 0 && s == ';' {
		return numberFormat{',', false}
	}
	return numberFormat{'.', points > 0}
}

func dropGroupSpace(c rune) rune {
	if c == ' ' || c == '\u00a0' || c == '\u202f' || c == '\'' {
		return -1
	}
	return c
}

// parse reads a whole cell as a finite number.
func (f numberFormat) parse(cell []byte) (float32, bool) {
	if value, end := scanNumber(cell, 0, f.mark); end == len(cell) {
		return value, true
	}
	if len(cell) == 0 || cell[0]|0x20 >= 'a' && cell[0]|0x20 <= 'z' {
		return 0, false
	}
	text := strings.Replace(string(cell), "−", "-", 1)
	whole, fraction, _ := strings.Cut(text, string(f.mark))
	if grouped := groupSigns.Replace(whole); grouped != whole && (f.certain || !eitherNumber.MatchString(text)) {
		if groupedWhole.MatchString(grouped) {
			text = strings.ReplaceAll(grouped, "_", "") + string(f.mark) + fraction
		}
	}
	if f.mark == ',' {
		if strings.Contains(text, ".") {
			return 0, false
		}
		text = strings.Replace(text, ",", ".", 1)
	}
	if strings.ContainsAny(text, "xX_") { // Go's own spellings
		return 0, false
	}
	value, err := strconv.ParseFloat(text, 64)
	return float32(value), err == nil && !math.IsNaN(value) && !math.IsInf(float64(float32(value)), 0)
}
