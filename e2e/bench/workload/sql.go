package workload

import (
	"fmt"
	"strings"
)

// Trips is how many trips each source has.
const Trips = 20

var columns = []struct{ name, kind string }{
	{"trip_id", "INTEGER"},
	{"vehicle_id", "INTEGER"},
	{"depot", "VARCHAR"},
	{"leg", "VARCHAR"},
	{"stops", "INTEGER"},
	{"distance", "FLOAT"},
	{"service_day", "DATE"},
	{"logged_at", "TIMESTAMP"},
}

const queryFormat = `with driven as (
    select
        trip_id, vehicle_id, depot, leg,
        stops, distance, service_day, logged_at
    from %s
    where leg <> 'abandoned'
)
select
    d.trip_id,
    max(d.vehicle_id) as vehicle_id,
    max(upper(rtrim(d.depot))) as depot,
    case
        when min(d.distance) >= 120 then 'intercity'
        when min(d.distance) >= 15 then 'regional'
        else 'local'
    end as leg,
    min(greatest(d.stops, 1)) as stops,
    avg(%s) as distance,
    max(d.service_day) as service_day,
    min(d.logged_at) as logged_at
from driven as d
%swhere d.trip_id is not null
group by d.trip_id
`

// query returns the SQL of a Trouve, in which spell gives each parent's name.
// Up to three parents are joined, and more are stacked.
func (t *Trouve) query(spell func(*Trouve) string) string {
	if len(t.Parents) > 3 {
		selects := make([]string, len(t.Parents))
		for i, parent := range t.Parents {
			selects[i] = "select * from " + spell(parent)
		}
		return fmt.Sprintf(queryFormat, "("+strings.Join(selects, "\n    union all ")+")", "d.distance", "")
	}
	var distance, joins strings.Builder
	for i, parent := range t.Parents[1:] {
		fmt.Fprintf(&distance, " + coalesce(p%d.distance, 0) / 4", i)
		fmt.Fprintf(&joins, "left join %s as p%d on p%[2]d.trip_id = d.trip_id\n", spell(parent), i)
	}
	return fmt.Sprintf(queryFormat, spell(t.Parents[0]), "d.distance"+distance.String(), joins.String())
}

// Seed returns the statements that create and fill the sources.
func (p Project) Seed() []string {
	var definitions, rows []string
	for _, column := range columns {
		definitions = append(definitions, column.name+" "+column.kind)
	}
	for trip := 1; trip <= Trips; trip++ {
		rows = append(rows, fmt.Sprintf("(%d, %d, 'yard %d', 'local', %d, %d.25, '2025-03-%02[1]d', '2025-03-%02[1]d 06:30:00')",
			trip, trip%6, trip%4, trip%9, trip*8))
	}

	statements := []string{"create database if not exists " + Database, "create schema if not exists " + Database + ".feeds"}
	for _, t := range p {
		if t.Kind == Source {
			statements = append(statements,
				fmt.Sprintf("create or replace table %s (%s)", t.Name(), strings.Join(definitions, ", ")),
				fmt.Sprintf("insert into %s values %s", t.Name(), strings.Join(rows, ", ")))
		}
	}
	return statements
}
