package plearn_test

import (
	"context"
	"fmt"
	"log"

	"github.com/plearn/plearn/pkg/dataset/read"
	"github.com/plearn/plearn/pkg/plearn"
	"github.com/plearn/plearn/pkg/simulate"
)

// From a file to edges. The table was simulated from the chain mutation → kinase →
// factor → target. All four are correlated, but only neighbours are joined.
func Example() {
	inputs := read.DefaultInputs()
	inputs.Table = "testdata/chain.csv"
	study, err := read.Load(context.Background(), inputs)
	if err != nil {
		log.Fatal(err)
	}
	result, err := plearn.Learn(context.Background(), study.Data, plearn.DefaultOptions())
	if err != nil {
		log.Fatal(err)
	}
	for _, edge := range result.Edges {
		fmt.Println(result.Nodes[edge.From].Name, "~", result.Nodes[edge.To].Name)
	}
	// Unordered output:
	// kinase ~ mutation
	// factor ~ kinase
	// factor ~ target
}

// A Job takes an executor, and reports its progress.
func ExampleJob_Learn() {
	study, err := simulate.Generate(simulate.Design{Kind: simulate.Random, Samples: 300, Variables: 50, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	options := plearn.DefaultOptions()
	options.Method, options.Factors = plearn.MethodRefined, "0"
	job, err := plearn.NewJob(study.Data, options)
	if err != nil {
		log.Fatal(err)
	}
	var stage string
	_, err = job.Learn(context.Background(), plearn.Local{Threads: 2}, func(p plearn.Progress) {
		if p.Stage != stage {
			stage = p.Stage
			fmt.Println("began", stage)
		}
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// began factors
	// began pilot
	// began marginal
	// began spouses
	// began prune
	// began sample
	// began traits
}
