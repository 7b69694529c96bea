package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/plearn/plearn/internal/result"
	"github.com/plearn/plearn/pkg/compare"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/read"
)

// edgeHeaders are the names that graph tools give to the two ends of an edge.
var edgeHeaders = [][2]string{{"from", "to"}, {"source", "target"}, {"parent", "child"}, {"node1", "node2"}}

// readEdgeList reads a table of edges. It must have a header, because a first
// row of two unknown names could be either an edge or a header.
func readEdgeList(ctx context.Context, path string) ([][2]string, error) {
	rows, err := read.Rows(ctx, path)
	if err != nil {
		return nil, err
	}
	return edgesIn(rows, path)
}

// edgesIn returns an edge for each row after the header.
func edgesIn(rows [][]string, path string) ([][2]string, error) {
	from, to, found := findEnds(rows[0])
	if !found {
		return nil, &dataset.InputError{File: path, Problem: "no header names the two ends of each edge", Remedy: `call their columns "from" and "to"`}
	}
	var edges [][2]string
	for _, row := range rows[1:] {
		if row[from] == "" || row[to] == "" || row[from] == row[to] {
			return nil, &dataset.InputError{
				File:    path,
				Problem: fmt.Sprintf("the row %q does not name two variables", strings.Join(row, " ")),
				Remedy:  "complete or remove it",
			}
		}
		edges = append(edges, [2]string{result.UnescapeText(row[from]), result.UnescapeText(row[to])})
	}
	return edges, nil
}

// readComparand reads a table of edges, with their directions if it has any.
func readComparand(ctx context.Context, path string, directed bool) (c comparand, err error) {
	rows, err := read.Rows(ctx, path)
	if err != nil {
		return c, err
	}
	if c.edges, err = edgesIn(rows, path); err != nil {
		return c, err
	}
	claims := columnNamed(rows[0], "directed")
	if directed || claims >= 0 || columnNamed(rows[0], "parent") >= 0 || strings.Contains(strings.ToLower(filepath.Base(path)), "arcs") {
		c.arcs = compare.AllDirected(c.edges)
	}
	for i := 0; claims >= 0 && i < len(c.arcs); i++ {
		if c.arcs[i].Directed, err = strconv.ParseBool(rows[i+1][claims]); err != nil {
			return c, &dataset.InputError{File: path, Column: rows[0][claims], Problem: fmt.Sprintf("%q is neither true nor false", rows[i+1][claims]), Remedy: "correct it"}
		}
	}
	return c, nil
}

func columnNamed(header []string, name string) int {
	return slices.IndexFunc(header, func(cell string) bool { return strings.EqualFold(cell, name) })
}

func findEnds(header []string) (from, to int, found bool) {
	for _, names := range edgeHeaders {
		if from, to = columnNamed(header, names[0]), columnNamed(header, names[1]); from >= 0 && to >= 0 {
			return from, to, true
		}
	}
	return 0, 0, false
}
