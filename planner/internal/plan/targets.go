package plan

import (
	"fmt"
	"strings"

	"github.com/trouve-sql/trouve/internal/sql/sqlname"
	"github.com/trouve-sql/trouve/planner/internal/diag"
	"github.com/trouve-sql/trouve/planner/internal/query"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
	"github.com/trouve-sql/trouve/reason"
)

// route gives each table and view its target, and checks those selected.
func (l *layout) route() {
	for node, t := range l.Trouves {
		if t.IsSource() || t.Name.Table.IsZero() {
			continue
		}
		var err error
		if l.targets[node], err = l.router.Route(t.Name); err != nil {
			l.unrouted[node] = err
		}
		if l.selected[node] {
			l.checkTarget(node)
			l.checkShortNames(node)
		}
	}
	l.checkInputs()
}

// moved reports whether routing takes a node away from its logical name.
func (l *layout) moved(node int) bool {
	return l.unrouted[node] != nil || l.targets[node].Key() != l.Trouves[node].Name.Key()
}

// checkTarget checks a target that the plan writes or reads.
func (l *layout) checkTarget(node int) {
	t := l.Trouves[node]
	if err := l.unrouted[node]; err != nil {
		t.Report.Error(diag.Field("name"), reason.InvalidRoutingConfig, fmt.Sprintf("%s cannot be routed: %v", t, err),
			"rename the Trouve, or use database_override")
	} else if other, ok := l.Lookup(l.targets[node]); ok && l.moved(node) && l.Trouves[other].IsSource() {
		t.Report.Error(diag.Field("name"), reason.RoutingOntoSource,
			fmt.Sprintf("%s is routed onto the source %s, which it would replace", t, l.Trouves[other]), collisionFix)
	}
}

const collisionFix = "rename a colliding Trouve, adjust the routing policy in environments.yml, or use --exclude to leave one out of this run"

// checkShortNames warns of short names that match no Trouve, where Snowflake
// will not complete them as one would expect.
func (l *layout) checkShortNames(node int) {
	t, target := l.Trouves[node], l.targets[node]
	database, schema := l.router.Session(t.Name)
	atHome := !l.moved(node) && database.Value() == target.Database.Value() && schema.Value() == target.Schema.Value()
	for _, read := range l.ExternalReads[node] {
		if read.Parts == 3 || atHome {
			continue
		}
		if t.IsView() && read.At.Field == "sql" {
			t.Report.Warn(read.At, reason.ShortNameInView,
				fmt.Sprintf("%s is not a Trouve, and a view looks for a short name beside itself, in %s.%s", read.Name.Table, target.Database, target.Schema),
				"write the full name, or declare the table as a source")
		} else if other, ok := l.Lookup(complete(read, database, schema)); ok && !l.Trouves[other].IsSource() {
			t.Report.Warn(read.At, reason.NearMiss,
				fmt.Sprintf("the environment completes this name to the Trouve %s, but so written it is neither routed nor waited for", l.Trouves[other]),
				"write the full name")
		}
	}
}

// complete returns the table that a name means to a session in a schema.
func complete(read query.Read, database, schema sqlname.Ident) sqlname.Name {
	name := read.Name
	if read.Parts < 3 {
		name.Database = database
	}
	if read.Parts < 2 {
		name.Schema = schema
	}
	return name
}

// checkInputs finds targets that land on a table which the project reads but
// does not declare. Read by the same Trouve's rebuild, it is surely a source.
func (l *layout) checkInputs() {
	readers := map[sqlname.Key]int{}
	for node, reads := range l.ExternalReads {
		for _, read := range reads {
			readers[read.Name.Key()] = node
		}
	}
	for node, t := range l.Trouves {
		target := l.targets[node]
		reader, isRead := readers[target.Key()]
		if !isRead || !l.selected[node] || !l.moved(node) {
			continue
		}
		if read, ok := t.Rebuild.Find(target); ok {
			t.Report.Error(read.At, reason.RoutingOntoSource,
				fmt.Sprintf("%s is routed onto %s, which it reads and would replace", t, target), collisionFix)
		} else {
			t.Report.Warn(diag.Field("name"), reason.RoutingOntoInput,
				fmt.Sprintf("%s is routed onto %s, which %s reads under that name", t, target, l.Trouves[reader]),
				"read the Trouve by its logical name, or declare the table as a source to protect it")
		}
	}
}

// collide finds the nodes that share a target, and warns of each such group.
// It also returns, for each node of a group, the one before it.
func (l *layout) collide(order []int) (collisions []*trouvev1.Collision, previous map[int]int) {
	first := make(map[sqlname.Key]int, len(order))
	later := map[int][]int{}
	for _, node := range order {
		if head, taken := first[l.targets[node].Key()]; taken {
			later[head] = append(later[head], node)
		} else {
			first[l.targets[node].Key()] = node
		}
	}

	previous = map[int]int{}
	for _, head := range order {
		if later[head] == nil {
			continue
		}
		group := append([]int{head}, later[head]...)
		for i, node := range group[1:] {
			previous[node] = group[i]
		}
		collision := &trouvev1.Collision{Target: l.targets[head].String(), Trouves: l.Names(group)}
		collisions = append(collisions, collision)
		l.Trouves[group[1]].Report.Warn(diag.Field("name"), reason.RoutingCollision,
			fmt.Sprintf("%d Trouves are routed to %s: %s", len(group), collision.Target, strings.Join(collision.Trouves, ", ")), collisionFix)
	}
	return collisions, previous
}
