package plearn

import (
	"math"
	"slices"
	"strconv"

	"github.com/plearn/plearn/internal/base/blocks"
	"github.com/plearn/plearn/internal/base/kernel"
	"github.com/plearn/plearn/pkg/dataset"
	"github.com/plearn/plearn/pkg/dataset/prepare"
	"github.com/plearn/plearn/pkg/pairs"
	"github.com/plearn/plearn/pkg/plearn/internal/mixed"
)

// Demand is what a job needs of its machines once its blocks may lie in files. It follows
// from the study's shape alone, so it is known before the job is prepared.
type Demand struct {
	// Memory is the least that a process needs to run one tile at a time, and TileMemory what each more adds.
	Memory, TileMemory int64
	// Room bounds the blocks that one machine may come to hold, in its memory or on its disk.
	Room int64
	// Data is the values as they were read, at four bytes each. Store bounds all that a cluster's store holds while the job runs.
	Data, Store int64
}

// Least returns the memory that so many threads need.
func (d Demand) Least(threads int) int64 { return d.Memory + int64(threads-1)*d.TileMemory }

// Demand returns the job's.
func (j *Job) Demand() Demand { return j.demand }

func demandOf(outline *prepare.Outline, options Options) Demand {
	n, p, columns := int64(len(outline.Head.Samples)), int64(outline.Variables()), int64(0)
	for _, part := range outline.Parts {
		columns += int64(part.Columns)
	}
	d, column := Demand{Data: 4 * n * p}, 4*int64(kernel.Padded(int(n)))
	if options.Decoys {
		p, columns = 2*p, 2*columns
	}
	// The shared tables are the prepared values, the adjusted ones with their predictions, and the
	// null models' residuals. A machine adds coarse copies, and the samples for the covariance.
	shared, own := 4*column*columns, column*(columns+3*min(columns, mixed.MostMembers))
	if options.Bootstrap > 0 {
		shared *= 2
	}
	if len(options.Targets) > 0 || slices.ContainsFunc(outline.Head.Covariates, func(v dataset.Variable) bool { return v.Compared }) {
		own += 3 * column * columns
	}
	d.Room, d.Store = shared+own, d.Data+shared

	// Every variable has a description and lists of partners, and the covariance a few hundred vectors.
	listed := int64(min(float64(options.method().MostListed), float64(n)/(options.C1*math.Log(float64(n+2))), float64(p)))
	block := column * min(int64(blocks.Columns(int(n))), p)
	d.TileMemory = 256*columns + 3*block
	d.Memory = 64<<20 + 1500*p + max(column*min(p, 3000), p*(500+24*listed)) + d.TileMemory
	if options.AllPairs {
		d.Memory += 240 * pairs.Count(int32(min(p, MaxAllPairs)))
	}
	return d
}

// MayRefuse reports whether preparing the variables can show the options to be at fault.
func (o Options) MayRefuse() bool {
	count, _ := strconv.Atoi(o.Factors)
	return len(o.NamesInUse()) > 0 || o.Restricted || o.AllPairs || o.Bootstrap > 0 || count > 0
}
