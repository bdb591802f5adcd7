package project

import (
	"strings"
	"testing"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	"github.com/trouve-sql/trouve/internal/config/userfile"
)

// FuzzFrontMatter checks that any file yields either mistakes on its own lines,
// or a query that stands at the line and column that its origin claims.
func FuzzFrontMatter(f *testing.F) {
	for _, seed := range []string{
		"select 1",
		"/*---\nincremental: {update_key: id}\ncolumns: [&c {name: a}, {<<: *c}]\n---*/\nselect 1",
		"-- é\r\n/* ---\ntests:\n- {type: row_count, min_rows: 1}\n--- */ select\n1",
		"/*--- run_config: {upsert_config: {update_columns: []}} ---*/",
		"select 1 /*---\ntype: view",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file := &file{Reader: userfile.Reader{File: "a/s/t.sql"}}
		text, ok := file.Decode(data)
		if !ok {
			return
		}
		file.loadSQL(text)
		lines := strings.Split(text, "\n")
		for _, mistake := range file.Mistakes {
			if _, err := proto.Marshal(mistake); err != nil || mistake.GetLine() < 1 || int(mistake.GetLine()) > len(lines) {
				t.Fatalf("in a file of %d lines: %v (%v)", len(lines), mistake, err)
			}
		}
		if _, err := proto.Marshal(file.trouve); err != nil {
			t.Fatal(err)
		}
		if file.trouve.GetSql() == "" {
			return
		}
		tail, query := strings.Join(lines[file.trouve.GetOrigin().GetSqlLine()-1:], "\n"), file.trouve.GetSql()
		if !strings.HasSuffix(tail, strings.TrimLeft(query, " ")) || utf8.RuneCountInString(tail) != utf8.RuneCountInString(query) {
			t.Fatalf("the query is %q, but from its line on the file has %q", query, tail)
		}
	})
}
