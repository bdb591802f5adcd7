package plan

// This file reports the tables that selected Trouves read and the project does not declare.

import (
	"fmt"
	"iter"

	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	"github.com/trouve-sql/trouve/planner/internal/diag"
	"github.com/trouve-sql/trouve/planner/internal/query"
	"github.com/trouve-sql/trouve/reason"
)

const declareFix = "correct the name, or declare the table as a source"

// undeclaredTables yields the table of each of a node's reads that means no Trouve, with
// the place of the read.
func (l *layout) undeclaredTables(node int, reads []query.Read) iter.Seq2[sqlname.Name, diag.Place] {
	return func(yield func(sqlname.Name, diag.Place) bool) {
		for _, read := range reads {
			isDual := read.Parts == 1 && read.Name.Table.Value() == "DUAL" // Snowflake provides it.
			name := l.resolve(node, read)
			if !isDual && !l.isTrouve(name) && !yield(name, read.At) {
				return
			}
		}
	}
}

// rejectUndeclared refuses each of a node's reads that means no Trouve.
func (l *layout) rejectUndeclared(node int, reads []query.Read, report *diag.Report) {
	for name, at := range l.undeclaredTables(node, reads) {
		report.Error(at, reason.UndeclaredSource,
			fmt.Sprintf("%s is not a Trouve, and the environment sets require_sources", name), declareFix)
	}
}

// renameDetector finds the undeclared tables that may be the old name of a Trouve which
// was renamed, moved or removed.
type renameDetector struct {
	layout       *layout
	builtSchemas map[inDatabase]bool
	builtTables  map[inDatabase][]int // It holds the nodes that have each table name, in any schema.
	reads        map[nodeRead]bool    // It holds every read of an undeclared table.
}

// inDatabase is a schema or a table name with its database, as Snowflake compares them.
type inDatabase struct{ database, name string }

func schemaOf(name sqlname.Name) inDatabase {
	return inDatabase{name.Database.Value(), name.Schema.Value()}
}

func tableOf(name sqlname.Name) inDatabase {
	return inDatabase{name.Database.Value(), name.Table.Value()}
}

type nodeRead struct {
	node  int
	table sqlname.Key
}

func newRenameDetector(l *layout) *renameDetector {
	d := &renameDetector{
		layout: l, builtSchemas: map[inDatabase]bool{}, builtTables: map[inDatabase][]int{}, reads: map[nodeRead]bool{},
	}
	for node, t := range l.project.Trouves {
		if t.IsSource() || !t.HasName() {
			continue
		}
		d.builtSchemas[schemaOf(t.Name)] = true
		d.builtTables[tableOf(t.Name)] = append(d.builtTables[tableOf(t.Name)], node)
		for name := range l.undeclaredTables(node, l.project.ExternalReads[node]) {
			d.reads[nodeRead{node, name.Key()}] = true
		}
	}
	return d
}

// warn warns of a node's undeclared tables that lie in a schema which the project builds
// into, or have the table name of a Trouve that is not built from them.
func (d *renameDetector) warn(node int) {
	l := d.layout
	report := l.project.Trouves[node].Report
	const effect = "so it is neither routed nor kept up to date"
	for name, at := range l.undeclaredTables(node, l.externalReads(node)) {
		if !report.HasRoomForAdvisory() || report.HasWarningAt(at) {
			continue
		}
		sameName := d.builtTables[tableOf(name)]
		readerHasName := tableOf(l.project.Trouves[node].Name) == tableOf(name)
		switch {
		case d.builtSchemas[schemaOf(name)]:
			report.Advise(at, reason.UndeclaredSource,
				fmt.Sprintf("%s is not a Trouve, although the project builds into %s.%s, %s",
					name, name.Database, name.Schema, effect),
				declareFix)
		case len(sameName) > 0 && !readerHasName && !d.isBuiltFrom(sameName, name):
			report.Advise(at, reason.UndeclaredSource, fmt.Sprintf("%s is not a Trouve, %s", name, effect),
				fmt.Sprintf("did you mean %s? If not, declare it as a source", l.project.Trouves[sameName[0]]))
		}
	}
}

// maxUpstreamSearch is how many Trouves isBuiltFrom looks at, the nearest first. It keeps
// planning linear in the size of the project.
const maxUpstreamSearch = 200

// isBuiltFrom reports whether one of the nodes, or one of their upstreams, reads an
// undeclared table. That is the usual way from raw.orders to core.orders.
func (d *renameDetector) isBuiltFrom(nodes []int, table sqlname.Name) bool {
	var queue []int
	queued := map[int]bool{}
	enqueue := func(nodes []int) {
		for _, node := range nodes {
			if len(queued) == maxUpstreamSearch {
				return
			}
			if !queued[node] {
				queued[node] = true
				queue = append(queue, node)
			}
		}
	}
	enqueue(nodes)
	for len(queue) > 0 {
		node := queue[0]
		queue = queue[1:]
		if d.reads[nodeRead{node, table.Key()}] {
			return true
		}
		enqueue(d.layout.project.Graph[node])
	}
	return false
}
