package wire

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"slices"

	"github.com/plearn/plearn/internal/base/parallel"
	"github.com/plearn/plearn/pkg/plearn"
)

// A stored result is one gob value. From format 2 that lacks the nodes and their loadings, and the number
// of runs of those follows it, and then each run as a gob stream of its own. gob is slow on one value of
// hundreds of megabytes, and runs can be encoded side by side. A small result keeps format 1.
var wholeResult, resultFormat = format{"result", 1}, format{"result", 2}

const mostWhole, nodesInRun = 1 << 17, 1 << 13

type run struct {
	Nodes    []plearn.Node
	Loadings [][]float64 // of each factor
}

// EncodeResult returns a result in its stored format.
func EncodeResult(result *plearn.Result) ([]byte, error) {
	pieces, err := ResultPieces(result)
	return bytes.Join(pieces, nil), err
}

// ResultPieces is EncodeResult in pieces.
func ResultPieces(result *plearn.Result) ([][]byte, error) {
	var buffer bytes.Buffer
	nodes := len(result.Nodes)
	if nodes <= mostWhole || slices.ContainsFunc(result.Factors, func(f plearn.Factor) bool { return len(f.Loadings) != nodes }) {
		err := wholeResult.encoder(&buffer).Encode(result)
		return [][]byte{buffer.Bytes()}, err
	}
	head, runs := *result, (nodes+nodesInRun-1)/nodesInRun
	head.Nodes, head.Factors = nil, slices.Clone(head.Factors)
	for k := range head.Factors {
		head.Factors[k].Loadings = nil
	}
	pieces, errs := make([][]byte, 1+runs), make([]error, 1+runs)
	parallel.Chunks(len(pieces), 1, func(i, _ int) {
		if i == 0 {
			encoder := resultFormat.encoder(&buffer)
			errs[0] = errors.Join(encoder.Encode(&head), encoder.Encode(runs))
			pieces[0] = buffer.Bytes()
			return
		}
		from, to := (i-1)*nodesInRun, min(i*nodesInRun, nodes)
		some := run{Nodes: result.Nodes[from:to]}
		for _, factor := range result.Factors {
			some.Loadings = append(some.Loadings, factor.Loadings[from:to])
		}
		var own bytes.Buffer
		errs[i] = gob.NewEncoder(&own).Encode(&some)
		pieces[i] = own.Bytes()
	})
	return pieces, errors.Join(errs...)
}

// decodeRuns gives a result of format 2 its nodes and their loadings.
func decodeRuns(result *plearn.Result, head *gob.Decoder, unread *bytes.Reader) error {
	var runs int
	if err := head.Decode(&runs); err != nil {
		return err
	}
	for range runs {
		var some run
		if err := gob.NewDecoder(unread).Decode(&some); err != nil {
			return err
		} else if len(some.Loadings) != len(result.Factors) {
			return errors.New("its loadings and its factors do not agree")
		}
		result.Nodes = append(result.Nodes, some.Nodes...)
		for k, loadings := range some.Loadings {
			result.Factors[k].Loadings = append(result.Factors[k].Loadings, loadings...)
		}
	}
	return nil
}

// DecodeResult reads what EncodeResult wrote, in this or an earlier release.
func DecodeResult(content []byte) (*plearn.Result, error) {
	decoder, unread, err := resultFormat.decoder(content)
	if err != nil {
		return nil, err
	}
	var result plearn.Result
	err = decoder.Decode(&result)
	if _, later := wholeResult.check(content); err == nil && later != nil {
		err = decodeRuns(&result, decoder, unread)
	}
	if err != nil {
		return nil, fmt.Errorf("the result is malformed: %w", err)
	}
	if result.Options.Properties().Probabilities && result.Trust == nil {
		result.Trust = new(0.0) // gob drops a pointer to zero
	}
	for k := range result.Factors { // and an empty list, which JSON would then give as null
		result.Factors[k].GoesWith = append([]plearn.Loading{}, result.Factors[k].GoesWith...)
	}
	return &result, nil
}
