package wire

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/plearn"
)

// fill gives every field a value of its own, so that one which a later release
// adds is tested too.
func fill(v reflect.Value, next *int) {
	*next = *next%100 + 1
	switch {
	case v.CanInt():
		v.SetInt(int64(*next))
	case v.CanUint():
		v.SetUint(uint64(*next))
	case v.CanFloat():
		v.SetFloat(float64(*next) / 7)
	case v.Kind() == reflect.String:
		v.SetString(fmt.Sprint("é\xff", *next))
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), next)
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			fill(field, next)
		}
	case v.Kind() == reflect.Slice || v.Kind() == reflect.Array:
		if v.Kind() == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		}
		for i := range v.Len() {
			fill(v.Index(i), next)
		}
	case v.Kind() == reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		fill(key, next)
		fill(value, next)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	default:
		panic("the stored formats cannot hold a " + v.Type().String())
	}
}

func roundTrip[T any](t *testing.T, encode func(*T) ([]byte, error), decode func([]byte) (*T, error)) {
	var sent T
	fill(reflect.ValueOf(&sent).Elem(), new(int))
	content, err := encode(&sent)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := decode(content); err != nil || !reflect.DeepEqual(got, &sent) {
		t.Errorf("got %+v and %v, want %+v", got, err, sent)
	}
	for cut := range content {
		if _, err := decode(content[:cut]); err == nil {
			t.Fatalf("the first %d of %d bytes were taken for the whole", cut, len(content))
		}
	}
	if _, err := decode(bytes.Replace(content, []byte("\n"), []byte("0\n"), 1)); err == nil || !strings.Contains(err.Error(), "0, and this release reads") {
		t.Errorf("a later format gave %v", err)
	}
}

func TestEveryFieldOfADatasetSurvives(t *testing.T) { roundTrip(t, EncodeDataset, DecodeDataset) }

func TestEveryFieldOfAResultSurvives(t *testing.T) { roundTrip(t, EncodeResult, DecodeResult) }

// gob sends nothing for a pointer to a zero, so DecodeResult has to put it back.
func TestPointersToZeroSurvive(t *testing.T) {
	sent := plearn.Result{Options: plearn.Options{Method: plearn.MethodAveraged}}
	for _, field := range reflect.ValueOf(&sent).Elem().Fields() {
		if field.Kind() == reflect.Pointer {
			field.Set(reflect.New(field.Type().Elem()))
		}
	}
	content, _ := EncodeResult(&sent)
	if got, err := DecodeResult(content); err != nil || !reflect.DeepEqual(got, &sent) {
		t.Errorf("got %+v and %v, want %+v", got, err, sent)
	}
}

var (
	format1Dataset = &dataset.Dataset{
		Samples: []string{"a", "b"},
		Variables: []dataset.Variable{
			{Name: "rna:x", Layer: "rna", Kind: dataset.Continuous, Values: []float32{float32(math.NaN()), float32(math.Copysign(0, -1))}},
			{Name: "y", Kind: dataset.Binary, Values: []float32{0, 1}, Levels: []string{"no", "yes"}},
			{Name: "z", Dropped: "constant"},
		},
		Covariates: []dataset.Variable{{Name: "age", Kind: dataset.Count, Values: []float32{40, 70}}},
	}
	format1Result = &plearn.Result{
		Options: plearn.Options{Method: "refined", FDR: 0.05, Seed: 1}, Samples: 9, Variables: 2, Covariates: []string{"age"},
		Nodes:      []plearn.Node{{Name: "x", Layer: "rna", Type: "binary", Status: "used", Missing: 1, Degree: 1, Blanket: []int32{1}}, {Name: "y"}},
		Edges:      []plearn.Edge{{From: 0, To: 1, Effect: -0.5, LogP: -900, LogQ: math.Inf(-1), LogPFrom: -1, LogPTo: math.NaN()}},
		Thresholds: []plearn.Threshold{{Stage: "marginal", Test: "bh", Level: 0.1, Tests: 1, Passed: 1, Z: math.Inf(1)}},
		Stages:     []plearn.StageTime{{Name: "marginal", Seconds: 2}}, Notes: []string{"note"}, WhyEmpty: "why",
	}
)

// The files were written by the first release, and are never written again.
func TestFormat1StillOpens(t *testing.T) {
	check := func(got any, err error, want any) {
		if err != nil || fmt.Sprintf("%+v", got) != fmt.Sprintf("%+v", want) {
			t.Errorf("got %+v and %v, want %+v", got, err, want)
		}
	}
	content, _ := os.ReadFile("testdata/dataset1")
	data, err := DecodeDataset(content)
	check(data, err, format1Dataset)
	content, _ = os.ReadFile("testdata/result1")
	result, err := DecodeResult(content)
	check(result, err, format1Result)
}

func TestIndicatorsTakeABitEach(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, samples := range []int{1, 7, 8, 32, 33, 4001} {
		data := &dataset.Dataset{}
		// Only the first two end as an indicator does.
		for _, last := range []float64{0, 1, math.Copysign(0, -1), -1, 0.25, 2, math.NaN()} {
			values := make([]float32, samples)
			for i := range values {
				values[i] = float32(random.IntN(2))
			}
			values[samples-1] = float32(last)
			data.Variables = append(data.Variables, dataset.Variable{Values: values})
		}
		content, _ := EncodeDataset(data)
		if got, err := DecodeDataset(content); err != nil || fmt.Sprint(got) != fmt.Sprint(data) {
			t.Errorf("%d samples: got %v and %v, want %v", samples, got, err, data)
		}
		const heads = 900
		if len(content) > heads+5*4*samples+samples/4 || UnpackedSize(content) < int64(7*4*samples) || UnpackedSize(content) > int64(heads+7*4*samples) {
			t.Errorf("%d samples take %d bytes, and %d unpacked", samples, len(content), UnpackedSize(content))
		}
	}
}

func TestTooManyVariablesAreRefusedUnread(t *testing.T) {
	var buffer bytes.Buffer
	if err := datasetFormat.encoder(&buffer).Encode(storedHead{Variables: MaxVariables + 1}); err != nil {
		t.Fatal(err)
	}
	if _, err := DecodeDataset(buffer.Bytes()); err == nil || !strings.Contains(err.Error(), "at most 5000000") {
		t.Errorf("got %v", err)
	}
}

func FuzzDecodeJob(f *testing.F) {
	data := &dataset.Dataset{Samples: make([]string, 24)}
	for v, kind := range []dataset.Kind{dataset.Continuous, dataset.Binary, dataset.Categorical} {
		variable := dataset.Variable{Name: string(kind), Kind: kind, Levels: [][]string{nil, {"a", "b"}, {"a", "b", "c"}}[v]}
		for i := range data.Samples {
			variable.Values = append(variable.Values, float32(i%[]int{24, 2, 3}[v]))
		}
		data.Variables = append(data.Variables, variable)
	}
	content, _ := EncodeDataset(data)
	f.Add(content, []byte(`{"method": "paper"}`))
	f.Fuzz(func(t *testing.T, data, options []byte) {
		if _, _, err := DecodeJob(data, options, nil); err != nil && strings.Contains(err.Error(), "internal error") {
			t.Fatal(err)
		}
	})
}
