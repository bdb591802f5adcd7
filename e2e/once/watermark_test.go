package once

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trouve-sql/trouve/e2e/harness"
	trouvev1 "github.com/trouve-sql/trouve/proto/trouve/v1"
)

// A source is a log of changes to keys, and the watermarked tables built on it.
type source struct {
	*world
	database string
	columns  string // that the tables select

	mu  sync.Mutex
	seq int
}

func (w *world) newSource(t *testing.T) *source {
	t.Helper()
	s := &source{world: w, database: w.newDatabase(), columns: "seq, id"}
	w.Select(t, "create database "+s.database, "create schema "+s.database+".raw",
		"create table "+s.database+".raw.changes (seq number, id number, note varchar)")
	return s
}

// change logs a change to each of the keys. Changes commit in the order of seq,
// without which no watermark is sound.
func (s *source) change(t *testing.T, ids ...int) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	var rows []string
	for _, id := range ids {
		s.seq++
		rows = append(rows, fmt.Sprintf("(%d, %d, 'change %[1]d')", s.seq, id))
	}
	if len(rows) > 0 {
		s.Select(t, "insert into "+s.database+".raw.changes values "+strings.Join(rows, ", "))
	}
}

const (
	watermark   = " {% if incremental %} where seq > (select max(seq) from {{ this }}) {% endif %} "
	newestOfKey = " qualify row_number() over (partition by id order by seq desc) = 1"
)

func (s *source) from(table string) string {
	return fmt.Sprintf("select %s from %s.%s", s.columns, s.database, table)
}

func (s *source) history() *trouvev1.Trouve {
	return harness.Append(s.database+".core.history", s.from("raw.changes")+watermark)
}

func (s *source) latest() *trouvev1.Trouve {
	return harness.Upsert(s.database+".core.latest", s.from("raw.changes")+watermark+newestOfKey)
}

// archive is a copy of history, loaded from it.
func (s *source) archive() *trouvev1.Trouve {
	return harness.Append(s.database+".marts.archive", s.from("core.history")+watermark)
}

// check catches the tables up, and compares each with what a rebuild from the
// source would hold.
func (s *source) check(t *testing.T, trouves ...*trouvev1.Trouve) {
	t.Helper()
	s.run(t, trouves...)
	for _, trouve := range trouves {
		rebuild := s.from("raw.changes")
		if trouve.GetRunConfig().GetUpdateKey() != "" {
			rebuild += newestOfKey
		}
		want, got := s.Select(t, rebuild+" order by seq"), s.Select(t, "select * from "+trouve.GetName()+" order by seq")
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("%s (-rebuild +got):\n%s", trouve.GetName(), diff)
		}
	}
	if left := s.Leftovers(t, s.database); len(left) > 0 {
		t.Fatalf("left behind: %q", left)
	}
}
