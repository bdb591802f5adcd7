// Package workload generates projects of any size for benchmarks, as SQL files
// or as Python files. The same call always gives the same project.
package workload

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// Database is the logical database of every Trouve.
const Database = "fleet"

// Kind is how a Trouve is built.
type Kind string

// The kinds of Trouve.
const (
	Source Kind = "source"
	Table  Kind = "table"
	View   Kind = "view"
	Append Kind = "append"
	Upsert Kind = "upsert"
)

// A Trouve has eight declared columns and, unless it is a source, a query of
// about 25 lines that gives one row for each trip. So tables stay small at any
// depth, and the key of an UPSERT is unique.
type Trouve struct {
	Schema, Table string
	Kind          Kind
	Parents       []*Trouve
}

// Name returns the logical name.
func (t *Trouve) Name() string { return Database + "." + t.Schema + "." + t.Table }

// A Project is Trouves, each after its parents.
type Project []*Trouve

func (p *Project) add(schema string, kind Kind, parents ...*Trouve) *Trouve {
	t := &Trouve{Schema: schema, Table: fmt.Sprintf("trips_%06d", len(*p)), Kind: kind, Parents: parents}
	*p = append(*p, t)
	return t
}

// Layered returns n Trouves in ten layers, over a source for every twenty. A
// tenth each are views, APPENDs and UPSERTs. Each has one to three parents, of
// which the first is in the layer before.
func Layered(n int) (p Project) {
	const layers = 10
	random := rand.New(rand.NewPCG(1, 2))
	kinds := slices.Concat(slices.Repeat([]Kind{View, Append, Upsert}, n/10), slices.Repeat([]Kind{Table}, n-n/10*3))
	random.Shuffle(n, func(i, j int) { kinds[i], kinds[j] = kinds[j], kinds[i] })

	for range max(n/20, 3) {
		p.add("feeds", Source)
	}
	previous := p
	for layer, members := range slices.Collect(slices.Chunk(kinds, max(n/layers, 1))) {
		earlier := p
		for _, kind := range members {
			parents := []*Trouve{previous[random.IntN(len(previous))]}
			for wanted := 1 + random.IntN(3); len(parents) < wanted; {
				if other := earlier[random.IntN(len(earlier))]; !slices.Contains(parents, other) {
					parents = append(parents, other)
				}
			}
			p.add(fmt.Sprint("tier", layer), kind, parents...)
		}
		previous = p[len(earlier):]
	}
	return p
}

// Chain returns a source and a Trouve of each kind given, which reads the one
// before it.
func Chain(kinds ...Kind) (p Project) {
	last := p.add("feeds", Source)
	for _, kind := range kinds {
		last = p.add("chain", kind, last)
	}
	return p
}

// Flat returns a source and n tables that read nothing else.
func Flat(n int) (p Project) {
	source := p.add("feeds", Source)
	for range n {
		p.add("flat", Table, source)
	}
	return p
}

// Funnel is [Flat] with one more table, which reads all n.
func Funnel(n int) Project {
	p := Flat(n)
	p.add("funnel", Table, p[1:]...)
	return p
}
